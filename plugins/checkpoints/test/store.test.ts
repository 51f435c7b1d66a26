import {createHash} from 'node:crypto';
import {readdirSync, utimesSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {project, sizeOf} from './support.ts';

const MIB = 2 ** 20;
const rewrite = (name, mebibytes = 1) => `head -c ${mebibytes * MIB} /dev/urandom > ${name}`;
const storeOf = (box, folder, ending = 'store') =>
  join(box.home, 'checkpoints', `${createHash('sha256').update(folder).digest('hex').slice(0, 16)}.${ending}`);

test.each([2, 4])(
  'content taken from a repository with index version %i is exact, and outlives it',
  async (version) => {
    const {box, blindTurn, rollback, state} = await project(`
    git init -q; git config core.autocrlf true; git config index.version ${version}
    git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'
    printf '*.rot filter=rot\\n*.id ident\\n' > .gitattributes
    mkdir src; for n in {1..600}; do echo "file $n" > src/$n; done
    printf 'a\\r\\nb\\r\\n' > crlf.txt; echo secret > a.rot; echo '$Id: 1 $' > a.id; echo one > edited; ln -s src link
    chmod 600 src/1; sleep 0.1; git add -A; git commit -qm Start; echo two > edited`);
    const before = state();
    await blindTurn('rm -rf .git .gitattributes *');

    expect(readdirSync(storeOf(box, box.work), {recursive: true}).filter((name) => /\.pack$/.test(name))).toHaveLength(
      1,
    );
    expect(await rollback('1')).toContain('Restored 606 files');
    expect(state()).toEqual(before);
  },
);

test('a repository is saved and restored on a machine without git', async () => {
  const {box, plan} = await project(
    'git init -q; echo x > .gitignore; echo 1 | tee a x {1..600}; sleep 0.1; git add -A',
  );
  plan({name: 'patch', args: {path: 'a', old_string: '1', new_string: '2'}});
  const options = {env: {PATH: box.folder}};
  expect((await box.run(['-z', 'Edit'], options)).stderr).toContain('Changed a.');
  box.write('600', 'changed');
  expect(await box.json(['checkpoints', 'restore', '1'], options)).toEqual({restored: ['600', 'a'], removed: []});
});

test.each([
  [{max_snapshots: 3}, 3, 4.5],
  [{max_total_size_mb: 6}, 5, 6],
])('with %j, twelve rewrites of 1 MiB leave %i checkpoints in %d MiB', async (checkpoints, count, mebibytes) => {
  const {box, turn} = await project(rewrite('a'), {config: {checkpoints}});
  for (let left = 12; left > 0; left--) await turn(rewrite('a'));
  expect(await box.json(['checkpoints', 'list'])).toHaveLength(count);
  expect(sizeOf(join(box.home, 'checkpoints'))).toBeLessThan(mebibytes * MIB);
});

test('when the files do not all fit, the largest are left out and the user is told once', async () => {
  const config = {checkpoints: {max_total_size_mb: 2}};
  const {box, blindTurn, rollback} = await project(`${rewrite('large')}; echo 1 > small`, {config});
  expect(await blindTurn('echo 2 > small')).toHaveProperty('checkpoint_partial');
  expect(await blindTurn('echo 3 > small')).not.toHaveProperty('checkpoint_partial');
  await rollback('2');
  expect(box.read('small')).toBe('1\n');
});

test('the stores of vanished and long unused folders go, but not that of a folder which the agent deleted', async () => {
  const folders = ['vanished', 'unused', 'used', 'deleted'];
  const {box, sh, plan, session, turn, events} = await project(`cd ..; mkdir ${folders.join(' ')}; echo 1 > deleted/a`);
  for (const name of folders) {
    plan(name === 'deleted' ? 'rm -r ../deleted' : 'touch a');
    await (await session({cwd: join(box.folder, name), permissions: 'yolo'})).submit('Go');
  }
  const stores = folders.map((name) => storeOf(box, join(box.folder, name)));
  sh('rm -r ../vanished');
  utimesSync(join(stores[1], 'use.json'), new Date('2020-01-01'), new Date('2020-01-01'));
  await turn('touch a');
  expect(stores.map(box.exists)).toEqual([false, false, true, true]);

  const {text} = events.findLast(({text}) => text?.startsWith('Deleted a.'));
  await box.json(['checkpoints', 'restore', text.split(' ').at(-1)]);
  expect(box.read('../deleted/a')).toBe('1\n');
});

test("a store of the first format, with a lock of git's left in it, is restored and added to until it is too old", async () => {
  const {box, sh, turn, rollback} = await project('echo 1 | tee a left-out; chmod 600 a; sleep 1.1');
  const store = storeOf(box, box.work, 'git');
  const save = (serial, date) => `
    git update-ref refs/checkpoints/00000000${serial} $(GIT_COMMITTER_DATE="${date}" git commit-tree $(git write-tree) -m Old)`;
  sh(`export GIT_DIR=${store} GIT_WORK_TREE=.; mkdir -p $GIT_DIR/info; git init -q; touch $GIT_DIR/info/attributes; git add a
    ${save(1, '2020-01-01T00:00:00Z')} ${save(2, '')}
    touch $GIT_DIR/refs/checkpoints/000000003.lock; echo 2 | tee a new`);

  expect(await box.json(['checkpoints', 'restore', '1'])).toEqual({restored: ['a'], removed: ['new']});
  expect(sh('cat a left-out; ls -l a')).toMatch(/^1\n1\n-rw-------/);
  await turn('echo 3 > a');
  expect((await rollback('list')).match(/Go on|Rolling back|Old$/gm)).toEqual(['Go on', 'Rolling back', 'Old']);
});

test("a deleted session's prompt is taken out of the list", async () => {
  const {box, plan} = await project();
  plan('touch a');
  await box.run(['-z', 'Private words']);
  expect(await box.json(['checkpoints', 'list'])).toMatchObject([{label: 'Private words'}]);
  await box.json(['sessions', 'delete', 'latest', '--yes']);
  expect(await box.json(['checkpoints', 'list'])).toMatchObject([{label: 'A deleted session'}]);
});
