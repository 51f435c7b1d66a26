import {isObject} from 'hermes/shared';
import type {PluginApi} from '../kit/api.ts';
import type {SlashCommand} from '../kit/slash.ts';
import {oneLine} from '../kit/text.ts';
import {runShell} from '../kit/user-shell.ts';
import {UsageError} from '../protocol/errors.ts';

const TIMEOUT_MS = 30_000;

interface Definition {
  type?: unknown;
  command?: unknown;
  target?: unknown;
  prompt?: unknown;
  description?: unknown;
}

/** The type may be in any case, or be left to the key that is given. */
function definitionOf(value: unknown): Definition {
  const given: Definition = Object(value);
  const implied = given.command ? 'exec' : given.target ? 'alias' : 'prompt';
  return {...given, type: String(given.type ?? implied).toLowerCase()};
}

/** The user's own commands from `quick_commands`. A faulty one says so when it is run. */
export function quickCommands(configured: unknown, api: PluginApi): SlashCommand[] {
  const entries = isObject(configured) && Object.entries(configured);
  if (!entries) throw new Error('it must map each name to a command');
  const definitions = new Map(entries.map(([name, value]) => [name.replace(/^\//, ''), definitionOf(value)]));

  function runner(name: string, {type, command, target, prompt}: Definition): SlashCommand['run'] {
    const faulty = (problem: string) => new UsageError('invalid_config', `quick_commands.${name} ${problem}.`);
    return async (args, {session: {session_id, cwd}, client, signal}) => {
      if (type === 'prompt' && typeof prompt === 'string') return {prompt: `${prompt} ${args}`.trim()};
      if (type === 'exec' && typeof command === 'string') {
        // The arguments are passed as $1, so that they are never read as shell code.
        return runShell(api, command, {cwd, signal, args: [args], timeoutMs: TIMEOUT_MS});
      }
      if (type !== 'alias' || typeof target !== 'string') {
        throw faulty('needs type exec with a command, alias with a target, or prompt with a prompt');
      }
      const line = `${target.replace(/^\//, '')} ${args}`;
      const word = line.split(/\s/, 1)[0]?.toLowerCase();
      if ([...definitions].some(([other, {type}]) => type === 'alias' && other.toLowerCase() === word)) {
        throw faulty('points to another alias');
      }
      const result = await api.runtime.request('command.dispatch', {session_id, client, text: `/${line}`});
      if (!result.handled)
        throw faulty(`points to /${word}, which is no command${client.turnsOnly ? ' that starts a turn' : ''}`);
      return result;
    };
  }

  return Array.from(definitions, ([name, definition]) => {
    const {description, command, target, prompt} = definition;
    return {
      name,
      description: oneLine(api.mask(String(description ?? command ?? target ?? prompt ?? '')), 80),
      category: 'Quick commands',
      kind: 'quick',
      // An alias starts a turn if its target does, which shows when it is dispatched.
      startsTurn: definition.type !== 'exec',
      run: runner(name, definition),
    };
  });
}
