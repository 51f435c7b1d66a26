import {readdirSync, statSync} from 'node:fs';
import {resolve} from 'node:path';
import type {SlashCommandInfo} from 'hermes/kit';
import {expandHome} from 'hermes/shared';

export interface Completion {
  label: string;
  detail: string;
  /** Takes the place of what was typed. */
  text: string;
  /** The line cannot run as it is once this is filled in. */
  needsMore: boolean;
}

export interface Completions {
  kind: 'command' | 'subcommand' | 'path';
  /** The end of the draft that they complete. */
  typed: string;
  items: Completion[];
}

const startsWith = (word: string, start: string) => word.toLowerCase().startsWith(start.toLowerCase());

const namesOf = ({name, aliases = []}: SlashCommandInfo) => [name, ...aliases].map((word) => word.toLowerCase());

/** The command that a line runs, if any. */
export function commandOf(line: string, commands: readonly SlashCommandInfo[]): SlashCommandInfo | undefined {
  const word = /^\/(\S+)/.exec(line)?.[1]?.toLowerCase();
  return word === undefined ? undefined : commands.find((command) => namesOf(command).includes(word));
}

/** What could follow the text before the caret. */
export function complete(before: string, commands: readonly SlashCommandInfo[], cwd: string): Completions | undefined {
  if (/^\/\S*$/.test(before)) return {kind: 'command', typed: before, items: commandsFrom(before, commands)};
  const mention = /(?:^|\s)(@(?:"[^"\n]*|[^\s"]*))$/.exec(before)?.[1];
  if (mention) return {kind: 'path', typed: mention, items: pathsFrom(mention.replace(/^@"?/, ''), cwd)};
  const typed = /^\/\S+ +(\S*)$/.exec(before)?.[1];
  if (typed === undefined) return undefined;
  const words = commandOf(before, commands)?.subcommands?.filter((word) => startsWith(word, typed)) ?? [];
  const items = words.map((label) => ({label, detail: '', text: `${label} `, needsMore: false}));
  return {kind: 'subcommand', typed, items};
}

function commandsFrom(typed: string, commands: readonly SlashCommandInfo[]): Completion[] {
  const exact = commandOf(typed, commands);
  return commands
    .filter((command) => namesOf(command).some((name) => startsWith(name, typed.slice(1))))
    .sort((a, b) => Number(b === exact) - Number(a === exact) || (a.name < b.name ? -1 : 1))
    .map(({name, description, argsHint = ''}) => ({
      label: `/${name}`,
      detail: `${description}  ${argsHint}`.trim(),
      text: `/${name} `,
      needsMore: argsHint.startsWith('<'),
    }));
}

function pathsFrom(typed: string, cwd: string): Completion[] {
  const folder = typed.slice(0, typed.lastIndexOf('/') + 1);
  const start = typed.slice(folder.length);
  const base = resolve(cwd, expandHome(folder));
  try {
    return readdirSync(base, {withFileTypes: true})
      .filter(({name}) => startsWith(name, start) && (start !== '' || !name.startsWith('.')))
      .map((entry) => {
        const target = entry.isSymbolicLink() ? statSync(resolve(base, entry.name), {throwIfNoEntry: false}) : entry;
        const isFolder = target?.isDirectory() ?? false;
        const label = isFolder ? `${entry.name}/` : entry.name;
        const text = mentionOf(folder + label);
        return {label, detail: '', text: isFolder ? text.replace(/"$/, '') : `${text} `, needsMore: true};
      });
  } catch {
    return [];
  }
}

export const mentionOf = (path: string) => (/\s/.test(path) ? `@"${path}"` : `@${path}`);
