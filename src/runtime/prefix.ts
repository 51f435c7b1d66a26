import {buildSystemPrompt, SMALL_SECTION} from '../agent/system-prompt.ts';
import {timeZoneOf} from '../kit/dates.ts';
import type {ToolSpec} from '../protocol/messages.ts';
import type {Entry, Prefix} from '../protocol/sessions.ts';
import {readProjectInstructions} from './project-trust.ts';
import type {Session} from './session.ts';

export function lastPrefix(entries: readonly Entry[]): Prefix | undefined {
  return entries.findLast((entry) => entry.kind === 'prefix');
}

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);
/** A session keeps the order of tools that it began with, and so its cache. */
const byName = (tools: readonly ToolSpec[]) => tools.toSorted((a, b) => (a.name < b.name ? -1 : 1));

/** The stored prefix while it fits the session's folder, tools and instructions; else a new one. */
export async function currentPrefix(session: Session, listed: readonly ToolSpec[]): Promise<Prefix> {
  const {services} = session;
  const {cwd, choice, toolsets, instructions, model, ignoreRules} = session.setup;
  const tools = listed.map(({name, description, parameters}) => ({name, description, parameters}));
  const stored = session.isPromptStale ? undefined : lastPrefix(session.entries);
  const isSmall = model.isSmall === true;
  const fits =
    stored &&
    isSmall === (stored.sections[0]?.name === SMALL_SECTION) &&
    same([stored.cwd, byName(stored.tools), stored.instructions], [cwd, byName(tools), instructions]);
  if (fits && same([stored.choice, stored.toolsets], [choice, toolsets])) return stored;

  const {system, sections} = fits
    ? stored
    : await buildSystemPrompt({
        cwd,
        tools: session.tools.map(({name}) => name),
        contextWindow: session.contextWindow,
        session: session.forPlugins(),
        home: services.profile.home,
        isSmall,
        ignoreRules,
        contextFiles: ignoreRules ? [] : await readProjectInstructions(session),
        instructions,
        sections: services.registry.all('prompt section'),
        today: timeZoneOf(services.profile).clockAt(services.now()).toUTCString().slice(0, 16),
        mask: (text) => services.mask(text),
        warn: (text) => session.notice('warning', 'prompt', text),
      });
  return {system, sections, tools, cwd, choice, toolsets, instructions};
}

/** The current prefix, stored if it is new. */
export async function ensurePrefix(session: Session, listed: readonly ToolSpec[]): Promise<Prefix> {
  const prefix = await currentPrefix(session, listed);
  if (prefix !== lastPrefix(session.entries)) await session.append({kind: 'prefix', ...prefix});
  session.isPromptStale = false;
  return prefix;
}
