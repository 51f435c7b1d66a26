import type {Command} from '@oclif/core';
import {UsageError} from '../protocol/errors.ts';

type KnownCommand = Pick<Command.Cached, 'id' | 'flags'>;
type KnownFlag = Pick<Command.Flag.Cached, 'name' | 'type' | 'char' | 'aliases' | 'charAliases' | 'helpGroup'>;

const DEFAULT_COMMAND = 'chat';

const GLOBAL_FLAGS: KnownFlag[] = [
  {name: 'profile', char: 'p', type: 'option'},
  {name: 'help', char: 'h', type: 'boolean'},
  {name: 'version', char: 'V', type: 'boolean'},
  {name: 'verbose', char: 'v', type: 'boolean'},
  {name: 'json', type: 'boolean'},
  {name: 'trust-project', type: 'boolean'},
  {name: 'set', type: 'option', helpGroup: 'GLOBAL'},
];

export interface Invocation {
  /** The command's or topic's id, such as `config:get`; empty when none was recognised. */
  id: string;
  /** What follows the id, with flags in their long form and each value joined to its flag. */
  args: string[];
  profile: string | undefined;
  trustsProject?: true;
  /** What `--set` gave, by key. */
  settings?: Record<string, string>;
}

/** Whether a switch such as `--json` was given as a flag, and not as a value or after `--`. */
export function hasSwitch({args}: Invocation, name: string): boolean {
  const index = args.indexOf(`--${name}`);
  return index >= 0 && !args.slice(0, index).includes('--');
}

/**
 * Finds the command and the profile. oclif wants the command first, while users put flags on either
 * side of it, and only a command's own flags tell whether a `-p` is a flag or another flag's value.
 */
export function parseInvocation(argv: readonly string[], commands: readonly KnownCommand[]): Invocation {
  const within = (id: string) => commands.filter((command) => `${command.id}:`.startsWith(`${id}:`));
  const flagsOf = (id: string): KnownFlag[] => {
    const exact = commands.find((command) => command.id === id);
    const own = (exact ? [exact] : within(id)).flatMap((command) => Object.values(command.flags));
    return [...own, ...GLOBAL_FLAGS];
  };

  // First the command, setting aside the flags met on the way.
  const queue = [...argv];
  const early: string[] = [];
  let id = '';
  for (let word = queue[0]; word !== undefined && word !== '--'; word = queue[0]) {
    if (isFlag(word)) {
      const before = [...queue];
      takeFlag(queue, flagsOf(id || DEFAULT_COMMAND));
      early.push(...before.slice(0, before.length - queue.length));
      continue;
    }
    const longer = id ? `${id}:${word}` : word;
    if (within(longer).length === 0) break;
    id = longer;
    queue.shift();
  }

  const words = [...early, ...queue];
  const flags = flagsOf(id || DEFAULT_COMMAND);
  const args: string[] = [];
  let profile: string | undefined;
  const forRun: Pick<Invocation, 'trustsProject' | 'settings'> = {};
  // A plugin's command may have a --set of its own.
  const isSetGlobal = flags.find(({name}) => name === 'set')?.helpGroup === 'GLOBAL';
  const isKnown = () => id !== '' || meansChat(args);
  while (words.length > 0 && words[0] !== '--') {
    for (const word of isFlag(words[0] ?? '') ? takeFlag(words, flags) : words.splice(0, 1)) {
      if (/^--profile=?$/.test(word)) throw missingProfileName();
      if (word.startsWith('--profile=')) profile = word.slice('--profile='.length);
      else if (word === '--trust-project') forRun.trustsProject = true;
      else if (isSetGlobal && isKnown() && /^--set(=|$)/.test(word))
        forRun.settings = {...forRun.settings, ...parseSetting(word)};
      else args.push(word);
    }
  }
  args.push(...words);
  return {id: id || (meansChat(args) ? DEFAULT_COMMAND : ''), args, profile, ...forRun};
}

function parseSetting(word: string): Record<string, string> {
  const [, key, value] = /^--set=([^=]+)=(.*)$/s.exec(word) ?? [];
  if (key !== undefined && value !== undefined) return {[key]: value};
  throw new UsageError('usage', 'Flag --set expects KEY=VALUE.', {
    suggestion: 'For example: --set terminal.timeout=600',
  });
}

/** With no command named: chat, unless the words ask about Hermes itself or start with an unknown command. */
function meansChat(args: string[]): boolean {
  const first = args.find((word) => word !== '--json' && word !== '--verbose');
  return first === undefined || (isFlag(first) && first !== '--help' && first !== '--version');
}

function missingProfileName(): UsageError {
  return new UsageError('usage', 'Flag --profile expects the name of a profile.', {
    suggestion: '`hermes profile list` shows them.',
  });
}

function isFlag(word: string): boolean {
  return /^-[^\d]/.test(word);
}

/** Removes one flag or cluster from the front of `words`, with its value, and returns its long forms. */
function takeFlag(words: string[], flags: KnownFlag[]): string[] {
  const word = words.shift() ?? '';
  const withValue = (name: string, attached: string | undefined) => {
    const value = attached ?? words.shift();
    return value === undefined ? `--${name}` : `--${name}=${value}`;
  };

  if (word.startsWith('--')) {
    const name = word.slice(2);
    const flag = flags.find((known) => known.name === name || known.aliases?.includes(name));
    return [flag?.type === 'option' ? withValue(flag.name, undefined) : word];
  }

  const expanded: string[] = [];
  for (let index = 1; index < word.length; index++) {
    const flag = flags.find((known) => [known.char, ...(known.charAliases ?? [])].some((char) => char === word[index]));
    if (!flag) return [word];
    if (flag.type === 'option') {
      const attached = word.slice(index + 1);
      return [...expanded, withValue(flag.name, attached ? attached.replace(/^=/, '') : undefined)];
    }
    expanded.push(`--${flag.name}`);
  }
  return expanded;
}
