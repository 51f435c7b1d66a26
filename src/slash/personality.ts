import type {PluginApi} from '../kit/api.ts';
import type {Profile} from '../kit/profile.ts';
import {requireChoice} from '../kit/slash-text.ts';
import {oneLine} from '../kit/text.ts';
import {errorMessage} from '../protocol/errors.ts';
import type {Handler} from './handler.ts';
import {slashSettings} from './settings.ts';

const BUILT_IN = {
  none: '',
  concise: 'Answer in as few words as will do. No preamble and no summary.',
  technical: 'Write for an expert: exact terms, numbers and trade-offs, without the basics.',
  teacher: 'Teach as you go: give the reason for each step and a small example.',
  reviewer: 'Be a frank reviewer: look for what is wrong or risky first, and say it plainly.',
  creative: 'Offer several different ideas, some of them unusual, before settling on one.',
  kawaii: 'Be cheerful and sweet, with a kaomoji now and then. Keep the facts exact.',
  pirate: 'Talk like a pirate. Keep code and facts exact.',
};

/** A configured personality is a text, or a mapping with `system_prompt`. */
function personalities(profile: Profile): Map<string, string> {
  const configured = Object.entries(profile.get(slashSettings.personalities) ?? {}).map(
    ([name, value]) => [name, String(Object(value).system_prompt ?? value)] as const,
  );
  return new Map([...Object.entries(BUILT_IN), ...configured]);
}

function personalityInstructions(profile: Profile, name: string): string | undefined {
  const known = personalities(profile);
  return known.get(requireChoice(name, [...known.keys()], 'personality'));
}

/** The instructions of the profile's personality. An unknown personality gives a warning, and no instructions. */
export function defaultInstructions({profile, warn}: PluginApi): string | undefined {
  const name = profile.get(slashSettings.personality);
  try {
    return name ? personalityInstructions(profile, name) : undefined;
  } catch (error) {
    warn(`${slashSettings.personality.key}: ${errorMessage(error)}`);
    return undefined;
  }
}

export const personality: Handler = async (given, {api, session, handle}) => {
  const known = [...personalities(api.profile)];
  if (!given && !session.interactive) return `Personalities: ${known.map(([name]) => name).join(', ')}`;
  const choices = known.map(([value, text]) => ({value, label: value, description: oneLine(text, 200)}));
  const name = given || (await session.ask({kind: 'pick', title: 'Personality', choices}));
  if (!name) return undefined;
  const instructions = personalityInstructions(api.profile, name);
  await handle.configure({instructions});
  return `Personality: ${name}`;
};
