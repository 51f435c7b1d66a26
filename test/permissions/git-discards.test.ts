import {execFileSync} from 'node:child_process';
import {expect, test} from 'vitest';
import {jsonLines} from '../support/sandbox.ts';
import {account, commands} from './account.ts';

const terminal = (command) => ({calls: [{name: 'terminal', args: {command}}]});
const patch = (path) => ({calls: [{name: 'patch', args: {path, old_string: 'first', new_string: 'agent'}}]});

function repository() {
  const user = account();
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
  const git = (...args) => execFileSync('git', [...identity, ...args], {cwd: user.work, env: user.env, stdio: 'pipe'});
  for (const path of ['src/main.ts', 'service.py', 'a.txt', 'clean.md']) user.write(path, 'first\n');
  git('init', '-q', '-b', 'main');
  git('add', '.');
  git('commit', '-qm', 'Start');
  return {...user, git};
}

const DISCARDS = commands`
  git restore src/ ¦ git restore service.py ¦ git restore "*.txt" ¦ git checkout HEAD -- a.txt clean.md
  git checkout-index -af ¦ git read-tree --reset -u HEAD ¦ git checkout service.py ¦ git checkout main a.txt
  git -C src restore main.ts ¦ cd src && git checkout -- ../a.txt ¦ git rm -f a.txt ¦ git restore -s HEAD -SW a.txt
  git diff --name-only | xargs git checkout -- ¦ git diff | git apply -R ¦ git show HEAD:a.txt > a.txt
`;

test('a git command that discards changes asks in a dirty tree, and not in a clean one', async () => {
  const {exceptions, write, command} = repository();
  const action = async (text) => (await command(text)).action;
  expect(await exceptions(DISCARDS, 'run', action)).toEqual([]);

  for (const path of ['src/main.ts', 'service.py', 'a.txt']) write(path, 'by the user\n');
  const keeping = commands`
    git restore clean.md ¦ git restore --staged a.txt ¦ git checkout main ¦ git checkout -b topic ¦ git stash
    git rm --cached a.txt ¦ git commit -am Save ¦ git merge --abort ¦ git show HEAD:a.txt > $TMPDIR/a.txt
  `;
  expect(await exceptions(DISCARDS, 'ask', action)).toEqual([]);
  expect(await exceptions(keeping, 'run', action)).toEqual([]);
  expect((await command('git restore src/')).reason).toBe(
    'discards changes that this session did not make, in src/main.ts',
  );
});

test('what is staged is lost only to a command that replaces the index too', async () => {
  const {write, git, command} = repository();
  write('a.txt', 'by the user\n');
  git('add', 'a.txt');
  expect(await command('git restore a.txt')).toEqual({action: 'run'});
  expect(await command('git checkout HEAD -- a.txt')).toMatchObject({action: 'ask'});
  expect(await command('git restore --staged a.txt && git restore a.txt')).toMatchObject({action: 'ask'});
});

test("looking at the changes runs none of the repository's own programs", async () => {
  const {write, git, command, exists} = repository();
  write('.gitattributes', '* filter=own\n');
  git('config', 'filter.own.clean', 'touch filtered; cat');
  git('config', 'core.fsmonitor', 'touch monitored');
  write('a.txt', 'other\n');
  expect(await command('git restore a.txt')).toMatchObject({action: 'ask'});
  expect(['filtered', 'monitored'].filter(exists)).toEqual([]);
  git('status');
  expect(['filtered', 'monitored'].filter(exists)).toEqual(['filtered', 'monitored']);
});

test("a session discards its own changes unasked, also after a resume, but never with the user's", async () => {
  const {write, read, model, run} = repository();
  write('service.py', 'first\nby the user\n');
  const restores = ['a.txt', 'src/main.ts', 'service.py', 'clean.md'].map((path) => terminal(`git restore ${path}`));
  await model([
    patch('a.txt'),
    patch('service.py'),
    patch('clean.md'),
    terminal('echo agent >> src/main.ts'),
    'Edited.',
    ...restores,
    'Undone.',
  ]);
  expect((await run(['-z', 'Edit'])).code).toBe(0);
  expect(read('a.txt')).toBe('agent\n');
  write('clean.md', 'agent\nby the user, later\n');

  const {code, stdout} = await run(['-c', '-z', 'Undo', '--json']);
  const {denied} = jsonLines(stdout).at(-1).data;
  expect(code).toBe(1);
  expect(denied.map(({summary}) => summary)).toEqual(['git restore service.py', 'git restore clean.md']);
  expect(['a.txt', 'src/main.ts', 'service.py', 'clean.md'].map(read)).toEqual([
    'first\n',
    'first\n',
    'agent\nby the user\n',
    'agent\nby the user, later\n',
  ]);
});
