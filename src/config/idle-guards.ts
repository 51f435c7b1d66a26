import type {Profile} from '../kit/profile.ts';
import type {Setting} from '../kit/settings.ts';
import {UsageError} from '../protocol/errors.ts';
import {agentSettings} from '../runtime/settings.ts';
import {type ToolNames, unknownDisabled} from './disabled-names.ts';
import {misspeltGuards} from './guard-keys.ts';
import type {FileProfile} from './profile.ts';

/** What `config.yaml` means to forbid, and does not. */
export function idleGuards(profile: FileProfile, settings: readonly Setting[], known: ToolNames): string[] {
  const lists = [agentSettings.disabledToolsets, agentSettings.disabledTools];
  return [
    ...misspeltGuards(profile.data, settings),
    ...lists.flatMap((list) => unknownDisabled(list.key, profile.get(list), known, profile)),
  ];
}

export function refuseIdleGuards({configPath}: Profile, problems: readonly string[]): void {
  if (problems.length === 0) return;
  throw new UsageError('invalid_config', `In ${configPath}, ${problems.join('\n')}`, {
    suggestion: 'Correct it with `hermes config edit`.',
  });
}
