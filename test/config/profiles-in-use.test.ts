import {existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {parse} from 'yaml';
import {pathMover} from '../../src/kit/home-moves.ts';
import {latin1Path, shiftedClock, signalAt} from '../support/mishaps.ts';
import {sandbox} from '../support/sandbox.ts';

/** Starts a run, and resolves once its model has been asked. That first request is never answered. */
async function busy(box, args, config = join(box.home, 'config.yaml')) {
  let asked = 0;
  await box.model(() => (asked++ === 0 ? new Promise(() => {}) : 'ok'));
  box.write(config, box.read(join(box.home, 'config.yaml')));
  const run = box.start([...args, '-z', 'hi']);
  await expect.poll(() => asked).toBe(1);
  return run;
}

test('a profile is neither renamed nor deleted while a process uses it, and can be once that has died', async () => {
  const box = sandbox();
  const {child, done} = await busy(box, ['-p', 'a'], join(box.home, 'profiles/a/config.yaml'));

  for (const command of ['rename a b', 'delete a -y']) {
    expect(await box.run(['profile', ...command.split(' ')])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`in use by process ${child.pid}`),
    });
  }
  child.kill('SIGKILL');
  await done;

  await box.json(['-p', 'a', 'profile', 'rename', 'a', 'b']);
  expect(readdirSync(join(box.home, 'profiles'))).toEqual(['b']);
  await box.json(['-p', 'b', 'profile', 'delete', 'b', '-y']);
  expect(readdirSync(join(box.home, 'profiles'))).toEqual([]);
});

test("a renamed profile keeps its tasks, and its settings' and jobs' paths follow", async () => {
  const box = sandbox();
  const inProfile = (name, path) => join(box.home, 'profiles', name, path);
  box.write(inProfile('a', 'config.yaml'), '# Mine\nskills: {external_dirs: [~/.hermes/profiles/a/more]}\n');
  const notes = box.write(inProfile('a', 'notes.txt'), 'A note');
  await box.json(['-p', 'a', 'cron', 'create', 'every 1h', '--no-agent', '--script', `cat ${notes}`]);
  const task = await box.json(['kanban', 'create', 'Mine', '--assignee', 'a']);
  const other = await box.json(['kanban', 'create', 'Not mine', '--assignee', 'ab']);

  const {warnings} = await box.json(['profile', 'rename', 'a', 'b']);

  expect(warnings).toEqual(['Reassigned 1 task on the board default to b.']);
  expect(await box.json(['kanban', 'dispatch', '--dry-run'])).toMatchObject({
    spawned: [{task_id: task.id, assignee: 'b'}],
    skipped_nonspawnable: [other.id],
  });
  expect(box.read(inProfile('b', 'config.yaml'))).toBe(
    '# Mine\nskills: {external_dirs: [~/.hermes/profiles/b/more]}\n',
  );
  expect(box.read(inProfile('b', 'cron/jobs.json'))).toContain(`cat ${inProfile('b', 'notes.txt')}`);
});

test('a clone that is made during a run has free sessions and paused jobs', async () => {
  const box = sandbox();
  await box.json(['cron', 'create', 'in 24h', '--no-agent', '--script', 'echo once >> ran']);
  await busy(box, []);

  const {warnings} = await box.json(['profile', 'create', 'c', '--clone-all']);
  for (const name of ['c', 'default']) await box.json(['-p', name, 'cron', 'tick'], {env: shiftedClock(box, 1)});

  expect(warnings).toEqual([expect.stringMatching(/is paused.*hermes -p c cron resume/)]);
  expect(box.read('ran')).toBe('once\n');
  const [{id}] = await box.json(['sessions', 'list']).then((listed) => listed.sessions ?? listed);
  expect((await box.run(['-p', 'c', '-r', id, '-z', 'more'])).code).toBe(0);
  expect((await box.run(['-r', id, '-z', 'more'])).stderr).toMatch(/in use/i);
});

test.runIf(process.platform === 'linux')(
  'a clone copies linked folders and odd names, and shares nothing',
  async () => {
    const box = sandbox();
    box.write('dotfiles/skills/mine/SKILL.md', '---\ndescription: Mine\n---\nSteps');
    writeFileSync(latin1Path(join(box.work, 'dotfiles/skills/mine'), 'résumé.txt'), 'Odd');
    symlinkSync(join(box.work, 'dotfiles/skills'), join(box.home, 'skills'));
    symlinkSync('loop', join(box.home, 'skills/loop'));
    symlinkSync(box.folder, join(box.home, 'scripts'));
    mkdirSync(join(box.home, 'memories'));
    symlinkSync(box.write('dotfiles/MEMORY.md', 'A note'), join(box.home, 'memories/MEMORY.md'));

    const {home} = await box.json(['profile', 'create', 'c', '--clone-all']);

    expect(readFileSync(latin1Path(join(home, 'skills/mine'), 'résumé.txt'), 'utf8')).toBe('Odd');
    expect(lstatSync(join(home, 'memories/MEMORY.md')).isFile()).toBe(true);
    await box.json(['-p', 'c', 'skills', 'uninstall', 'mine']);
    expect([box.home, home].map((each) => existsSync(join(each, 'skills/mine')))).toEqual([true, false]);
  },
);

test('what a killed clone leaves is in no backup, and goes with the next profile command', async () => {
  const box = sandbox();
  box.write(join(box.home, '.env'), 'A_KEY=fake');
  await box.run(['profile', 'create', 'c', '--clone-all'], {env: signalAt(box, 'SIGKILL', 'renameSync', 'profiles/c')});
  expect(readdirSync(join(box.home, 'profiles'))).toEqual([expect.stringMatching(/^\.new-/)]);

  expect((await box.json(['backup'])).files).toBe(1);
  await box.json(['profile', 'list']);

  expect(readdirSync(join(box.home, 'profiles'))).toEqual([]);
});

test('toolsets that are disabled by several processes at once all stay disabled', async () => {
  const box = sandbox();
  const names = ['browser', 'cronjob', 'delegation', 'goals', 'web'];

  await Promise.all(names.map((name) => box.json(['tools', 'disable', name])));

  expect(parse(box.read(join(box.home, 'config.yaml'))).agent.disabled_toolsets.sort()).toEqual(names);
});

test('`model set` changes the file in one write, which keeps its comments', async () => {
  const box = sandbox();
  const [old, next] = [await box.model([]), await sandbox().model([])];
  const config = join(box.home, 'config.yaml');
  box.write(config, box.read(config).replace('model:\n', 'model:\n  # Mine\n'));

  const {code} = await box.run(['model', 'set', 'custom/other', '--base-url', next.url], {
    env: signalAt(box, 'SIGKILL', 'renameSync', 'config.yaml', 2),
  });

  expect(code).toBe(0);
  expect(box.read(config)).toContain('# Mine');
  expect(parse(box.read(config))).toMatchObject({
    model: {default: 'other', base_url: next.url},
    providers: {'custom-saved': {base_url: old.url, api_key: 'fake-test-key'}},
  });
});

const place = (userHome, name) => {
  const root = `${userHome}/.hermes`;
  return {name, root, userHome, home: name === 'default' ? root : `${root}/profiles/${name}`};
};

test.each([
  ['/old/ada/.hermes/hooks/a.sh', '/new/bo/.hermes/profiles/work/hooks/a.sh'],
  ['sh "$HOME/.hermes/a.sh" ~/notes', 'sh "$HOME/.hermes/profiles/work/a.sh" ~/notes'],
  ['/old/ada/.hermes/kanban/workspaces/t_1', '/new/bo/.hermes/kanban/workspaces/t_1'],
  ['~/.hermes/hermes-agent/venv/bin/python', '~/.hermes/hermes-agent/venv/bin/python'],
  ['cd /old/ada && PATH=/bin:/old/ada/bin make', 'cd /new/bo && PATH=/bin:/new/bo/bin make'],
  ['/old/adam /mnt/old/ada', '/old/adam /mnt/old/ada'],
  ['rsync /old/ada/a me@host:/old/ada/a', 'rsync /new/bo/a me@host:/old/ada/a'],
])('in a new place, %s becomes %s', (text, moved) => {
  expect(pathMover(place('/old/ada', 'default'), place('/new/bo', 'work'))(text)).toBe(moved);
});
