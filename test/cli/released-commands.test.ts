import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {commands} from './manifests.ts';

/** Each way to name a command, with each way to write its flags; `=` marks one that takes a value. */
function spellings() {
  return new Map(
    commands.flatMap(({id, aliases, hiddenAliases, flags}) => {
      const words = Object.values(flags).flatMap(({name, char, aliases = [], charAliases = [], type}) =>
        [name, ...aliases, ...(char ? [char] : []), ...charAliases].map(
          (word) => `${word.length > 1 ? '--' : '-'}${word}${type === 'option' ? '=' : ''}`,
        ),
      );
      return [id, ...aliases, ...hiddenAliases].map((name) => [name.replaceAll(':', ' '), words]);
    }),
  );
}

// That file lists the spellings that the docs of a release show.
test('every documented command and flag of a release still exists', () => {
  const now = spellings();
  const released = readFileSync(join(import.meta.dirname, 'released-commands.txt'), 'utf8')
    .trim()
    .split('\n');
  const missing = released.flatMap((line) => {
    const [command, flags = ''] = line.split(/ (?=-)(.*)/);
    if (!now.has(command)) return [command];
    return flags
      .split(' ')
      .filter((flag) => flag && !now.get(command).includes(flag))
      .map((flag) => `${command} ${flag}`);
  });
  expect(released.length).toBeGreaterThan(100);
  expect(missing).toEqual([]);
});

test('the short names that users of Hermes Agent type still exist', () => {
  const names = ['cron add', 'hooks ls', 'hooks rm', 'kanban ls', 'kanban boards ls', 'kanban diag', 'kanban reassign'];
  expect([...spellings().keys()]).toEqual(expect.arrayContaining([...names, 'plugins ls', 'plugins rm']));
});

test('every command takes --json and --profile, and has a summary and an example', () => {
  const lacking = commands.filter(
    ({flags, summary, examples}) => !(flags.json && flags.profile && summary && examples?.length),
  );
  expect(lacking.map(({id}) => id)).toEqual([]);
});
