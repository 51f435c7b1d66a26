import {join} from 'node:path';
import {expect, test} from 'vitest';
import {project, stateOf} from './support.ts';

const REPOSITORY = 'git init -q; printf ".env\\ndata/\\n*.log\\n" > .gitignore; mkdir data;';
/** Files of over 1,000 bytes are left out, and so are named ones of over 5,000. */
const SMALL_LIMIT = {config: {checkpoints: {max_file_size_mb: 1000 / 2 ** 20}}};
const fill = (name, bytes) => `head -c ${bytes} /dev/zero > ${name};`;

test.each([
  ['files that git does not hold', 'echo 1 | tee draft.md data.csv a b', 'rm draft.md; : > data.csv; mv a b'],
  ['ignored files that it names', `${REPOSITORY} echo 1 | tee .env data/local.db`, 'rm .env data/local.db'],
  ['an ignored file that it makes', REPOSITORY, 'echo 1 > .env'],
  ['an ignored file in a folder that it moves', `${REPOSITORY} mkdir a; echo 1 > a/.env`, 'mv a data/a'],
  ['a named file that is too large for the others', fill('large', 3000), ': > large'],
])('a command is undone, and the undoing too: %s', async (_, setup, command) => {
  const {turn, rollback, state} = await project(setup, SMALL_LIMIT);
  const before = state();
  await turn(command);
  const after = state();
  expect(after).not.toEqual(before);
  await rollback('1');
  expect(state()).toEqual(before);
  await rollback('undo');
  expect(state()).toEqual(after);
});

test.each([
  ['modes', 'mkdir -m 700 d; echo 1 | tee a b d/c; chmod 600 a b', 'rm -r a d; chmod 755 b'],
  ['a read-only folder', 'mkdir d; echo 1 > d/a; chmod 500 d', 'chmod 700 d; echo 2 | tee d/a d/b; chmod 500 d'],
  ['empty folders', 'mkdir -p a/b', 'rmdir a/b; mkdir -p c/d'],
  [
    'a tracked file that matches .gitignore',
    `${REPOSITORY} echo 1 > data/a; git add -f data; echo 2 > data/a`,
    ': > data/a',
  ],
  ['a name in Latin-1', "mkdir $'\\xe9t\\xe9'; echo 1 > $'\\xe9t\\xe9/r\\xe9sum\\xe9.txt'", 'echo 2 | tee */*.txt'],
  ['a file that has grown too large for the others', 'echo 1 > a', fill('a', 3000)],
  [
    'a change that keeps the size and the time',
    'echo 1 > a; touch -t 202001010000 a',
    'echo 2 > a; touch -t 202001010000 a',
  ],
])('what a program does without naming it is undone: %s', async (_, setup, script) => {
  const {blindTurn, rollback, state, sh} = await project(setup, SMALL_LIMIT);
  const before = state();
  await blindTurn(script);
  expect(state()).not.toEqual(before);
  await rollback('1');
  expect(state()).toEqual(before);
  sh('chmod -R u+w .');
});

test.each([
  ['.git/info/exclude ignores', 'git init -q; echo "x*" > .git/info/exclude; echo 1 > x', 'echo 2 | tee x x2'],
  ["the user's own rules ignore", 'git config --global core.excludesFile "~/rules"; echo x > ~/rules', 'echo 2 > x'],
  ['was ignored at the time', 'echo x > .gitignore; echo 1 > x', 'rm .gitignore'],
  ['was too large at the time', fill('x', 3000), 'echo 2 > x'],
  ['is too large now', '', fill('x', 9000)],
])('a rollback leaves alone a file that %s', async (_, setup, script) => {
  const {blindTurn, rollback, state} = await project(setup, SMALL_LIMIT);
  await blindTurn(`${script}\necho 1 > other`);
  const {x, x2} = state();
  await rollback('1');
  expect(x).toBeDefined();
  expect([state().x, state().x2, state().other]).toEqual([x, x2, undefined]);
});

test.each([
  ['a folder that holds one', `rm a; mkdir a; ${fill('a/large', 9000)}`, 'a/large'],
  ['one', fill('a', 9000), 'a'],
])('a file that has become too large to save, or %s, is kept, and the rollback fails', async (_, script, large) => {
  const {box, sh, blindTurn} = await project('echo 1 | tee a b', SMALL_LIMIT);
  await blindTurn(`${script} rm b`);
  const [{id}] = await box.json(['checkpoints', 'list']);
  expect(await box.run(['checkpoints', 'restore', id])).toMatchObject({code: 1, stderr: expect.stringMatching(/ a: /)});
  expect([box.read(large).length, box.read('b')]).toEqual([9000, '1\n']);

  sh('mv a ..');
  await box.json(['checkpoints', 'restore', id]);
  expect(box.read('a')).toBe('1\n');
});

test('a rollback never writes through a link that has taken the place of a folder', async () => {
  const {box, blindTurn, rollback, state} = await project('mkdir d ../other; echo 1 > d/a; echo 2 > ../other/a');
  const before = state();
  await blindTurn('rm -r d; ln -s ../other d');
  await rollback('1');
  expect([state(), box.read('../other/a')]).toEqual([before, '2\n']);
});

test('going back several turns brings back what the later ones named, outside the folder too', async () => {
  const setup = `${REPOSITORY} echo 1 | tee .env ../outside`;
  const {box, turn, rollback, state} = await project(setup, {session: {permissions: 'yolo'}});
  const before = state();
  await turn('touch a');
  await turn('echo 2 | tee .env ../outside');
  await turn('rm .env; echo 3 > new.log');
  await rollback('3');
  expect([state(), box.read('../outside')]).toEqual([before, '1\n']);
});

test('deleting a file that is too large to save asks, unless the turn made it', async () => {
  const {box, turn} = await project(fill('large', 9000) + fill('small', 4000), SMALL_LIMIT);
  expect((await turn('rm large')).denied).toContain('large is too large for a checkpoint');
  expect(await turn('rm small', 'echo 1 >> large', fill('new', 9000), 'rm new')).not.toHaveProperty('denied');
  expect(['large', 'small', 'new'].map(box.exists)).toEqual([true, false, false]);
});

test("in the user's home, only what calls name is saved", async () => {
  const {box, plan} = await project('echo 1 | tee a b');
  plan('rm work/a', {name: 'write_file', args: {path: 'new', content: ''}});
  const {stderr} = await box.run(['-z', 'Tidy up'], {cwd: box.folder});
  expect(stderr).toContain(`Checkpoints do not hold all of ${box.folder}`);
  box.write('b', 'mine');

  expect(await box.json(['checkpoints', 'restore', '1'], {cwd: box.folder})).toEqual({
    restored: [join('work', 'a')],
    removed: ['new'],
  });
  expect(Object.keys(stateOf(box.work)).map(box.read)).toEqual(['1\n', 'mine']);
});

test('the checkpoint that is being restored is not dropped to make room', async () => {
  const {box, turn, rollback} = await project('echo 0 | tee a b', {config: {checkpoints: {max_snapshots: 3}}});
  for (const number of [1, 2, 3]) await turn(`echo ${number} | tee a b`);
  const {id} = (await box.json(['checkpoints', 'list']))[2];
  await rollback(`${id} a`);
  await rollback(`${id} b`);
  expect([box.read('a'), box.read('b')]).toEqual(['0\n', '0\n']);
});

test('the user is told what really changed, and nothing when nothing did', async () => {
  const {box, turn, blindTurn} = await project(`echo 1 | tee a.js c.txt; ${fill('large', 3000)}`, SMALL_LIMIT);
  expect(await turn('ls')).toEqual({});
  expect(box.exists(join(box.home, 'checkpoints'))).toBe(false);
  expect(await blindTurn('touch a.js')).toEqual({});

  const {files_changed} = await blindTurn('echo 2 | tee a.js b.md; rm c.txt');
  const listed = await box.json(['checkpoints', 'list']);
  expect(listed).toHaveLength(1);
  expect(files_changed).toBe(
    `Changed a.js, added b.md, deleted c.txt. To undo: hermes checkpoints restore ${listed[0].id}`,
  );
  const edit = (old_string) => ({name: 'patch', args: {path: 'a.js', old_string, new_string: '3'}});
  expect(await turn(edit('not there'))).toEqual({});
  expect((await turn(edit('2'))).files_changed).toMatch(/^Changed a\.js\. To undo/);
  expect((await blindTurn('rm large; touch {1..9}')).files_changed).toMatch(
    /^Added 1, 2, 3, 4 and 5 more, deleted large\. Too large to have been saved: large\. To undo/,
  );
});

test('when no checkpoint can be saved, the user is warned, new files are made, and deleting one asks', async () => {
  const {box, turn} = await project('touch ~/.hermes/checkpoints; echo 1 > draft');
  expect(Object.keys(await turn('touch a', 'echo 1 > b'))).toEqual(['checkpoint_failed']);
  expect((await turn('rm draft')).denied).toContain('no checkpoint can be saved');
  expect(['b', 'draft'].map(box.exists)).toEqual([true, true]);
});

test('the command that -z prints undoes its work from any folder, and so does the one printed then', async () => {
  const {box, plan, state} = await project('echo 1 > a');
  const before = state();
  plan('rm a');
  const elsewhere = {cwd: box.folder};
  const follow = (text) => box.run(/hermes (checkpoints restore \w+)/.exec(text)[1].split(' '), elsewhere);
  const {stdout} = await follow((await box.run(['--in', 'work', '-z', 'Tidy up'], elsewhere)).stderr);
  expect(state()).toEqual(before);
  await follow(stdout);
  expect(state()).toEqual({});
});

test.each([
  ['a file that it names', 'rm d/a', 'Deleted d/a.'],
  ['an ignored file that it names', 'rm d/.env', 'Deleted d/.env.'],
  ['a change that keeps the size and the time', 'echo 2 > d/a; touch -r d/b d/a', 'Changed d/a.'],
  ['a mode', 'chmod 600 d/a', 'Changed d/a.'],
  ['a new name', 'mv d/a d/c', 'Added d/c, deleted d/a.'],
  ['a new name for the folder', 'rm d/.env; mv d e', 'Added e/a and e/b, deleted d/.env, d/a and d/b.'],
  ['a file in place of the folder', 'rm -r d; echo 1 > d', 'Added d, deleted d/.env, d/a and d/b.'],
  ['an edit', {name: 'patch', args: {path: 'd/a', old_string: '1', new_string: '2'}}, 'Changed d/a.'],
])('in a folder that is as the last checkpoint found it, a turn is reported and undone: %s', async (_, call, told) => {
  const setup = `${REPOSITORY} mkdir d; echo 1 | tee d/{a,b,.env}; touch -t 202001010000 d/*; sleep 0.05`;
  const {turn, rollback, state} = await project(setup, {session: {permissions: 'yolo'}});
  await turn('touch other');
  const before = state();
  expect((await turn(call)).files_changed).toContain(told);
  await rollback('1');
  expect(state()).toEqual(before);
});

test('a file that was left out for lack of room is saved once there is room, though its folder is unchanged', async () => {
  const setup = `mkdir d; ${fill('d/large', 400_000)} ${fill('other', 300_000)} sleep 0.05`;
  const {sh, blindTurn, rollback, state} = await project(setup, {config: {checkpoints: {max_total_size_mb: 2}}});
  expect(await blindTurn('touch a')).toHaveProperty('checkpoint_partial');
  sh('rm other');
  const before = state();
  await blindTurn('rm d/large');
  await rollback('1');
  expect(state()).toEqual(before);
});

test('a write that fails on a folder does not report its files as added', async () => {
  const {turn} = await project('mkdir d; echo 1 > d/a');
  expect(await turn(...['d', '.'].map((path) => ({name: 'write_file', args: {path, content: ''}})))).toEqual({});
});
