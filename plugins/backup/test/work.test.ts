import {chmodSync, existsSync, readdirSync, readFileSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {shiftedClock} from '../../../test/support/mishaps.ts';
import {addPlugin} from '../../../test/support/plugins.ts';
import {foreignZip, home} from './support.ts';

const jobsOf = (box, name = 'cron/jobs.json') => JSON.parse(box.read(box.at(name))).jobs;
const addJob = (box, name, schedule, ...flags) =>
  box.json(['cron', 'create', schedule, '--name', name, '--no-agent', '--script', `echo ${name} >> ran`, ...flags]);

test('jobs that have run since the backup do not run again, and the others stay scheduled', async () => {
  const box = home();
  await addJob(box, 'once', 'in 24h');
  await addJob(box, 'twice', 'every 20h', '--repeat', '2');
  await addJob(box, 'far', 'in 30d');
  const {path} = await box.hermes('backup');
  const tomorrow = {env: shiftedClock(box, 1)};
  const ran = () => box.read('ran').trim().split('\n').sort();
  await box.json(['cron', 'tick'], tomorrow);
  expect(ran()).toEqual(['once', 'twice']);

  // Neither a broken configuration nor a second import makes it forget.
  for (const config of ['x: [1', 'plugins: {disabled: [cron]}']) {
    box.put('config.yaml', config);
    const {warnings} = await box.hermes('import -y', path);
    expect(warnings).toEqual([expect.stringMatching(/"once" is paused, since it has run/)]);
  }
  box.put('config.yaml', '');
  await box.json(['cron', 'tick'], tomorrow);

  expect(ran()).toEqual(['once', 'twice']);
  expect(jobsOf(box)).toMatchObject([
    {state: 'paused'},
    {state: 'scheduled', repeat: {completed: 1}},
    {state: 'scheduled'},
  ]);
  await box.hermes('cron resume once');
  await box.json(['cron', 'tick'], tomorrow);
  expect(ran()).toEqual(['once', 'once', 'twice']);
});

test('on a new machine, a one-time job whose time has passed is paused, in every profile of the backup', async () => {
  const [box, other] = [home(), home()];
  await box.hermes('profile create work');
  await addJob(box, 'past', 'in 1h', '-p', 'work');
  await addJob(box, 'future', 'in 30d', '-p', 'work');
  const {path} = await box.hermes('backup');

  const {warnings} = await other.json(['import', path], {env: shiftedClock(other, 1)});

  expect(warnings[0]).toMatch(/"past" is paused.*hermes -p work cron resume/);
  expect(jobsOf(other, 'profiles/work/cron/jobs.json')).toMatchObject([{state: 'paused'}, {state: 'scheduled'}]);
});

test('a snapshot holds every board, and a task that was finished since is held', async () => {
  const box = home();
  await box.hermes('kanban boards create work --switch');
  const done = await box.hermes('kanban create Done --assignee default');
  const open = await box.hermes('kanban create Open --assignee default');
  const {path} = await box.hermes('backup --quick');
  await box.hermes('kanban complete', done.id);

  for (const _ of ['first', 'again']) {
    const {warnings} = await box.hermes('import -y', path);
    expect(warnings).toEqual([expect.stringContaining(`hermes kanban unblock ${done.id} --board work`)]);
  }

  expect((await box.hermes('kanban dispatch --dry-run')).spawned).toMatchObject([{task_id: open.id}]);
  expect(await box.hermes('kanban unblock --board work', done.id)).toMatchObject([{status: 'ready'}]);
});

test("a named profile's backup brings the shared board to a home without one, and replaces none", async () => {
  const [box, other] = [home(), home()];
  for (const each of [box, other]) each.put('profiles/me/SOUL.md', 'Kind');
  box.put('active_profile', 'me');
  await box.hermes('kanban create Saved');
  const {path} = await box.hermes('backup');
  await box.hermes('kanban create Later');
  const titles = async (on) => (await on.hermes('kanban list')).map(({title}) => title);

  await other.hermes('-p me import -y', path);
  const {warnings} = await box.hermes('import -y', path);

  expect(await titles(other)).toEqual(['Saved']);
  expect(await titles(box)).toEqual(['Saved', 'Later']);
  expect(warnings).toEqual([expect.stringMatching(/kanban\.db stays as it is/)]);
});

test('neither an import nor its undoing gives spending back, and none is counted twice', async () => {
  const [box, other] = [home(), home()];
  await box.model(() => 'ok');
  const ledger = (on) =>
    readdirSync(on.at('usage'))
      .flatMap((name) => on.read(on.at(`usage/${name}`)).split('\n'))
      .filter(Boolean);
  await box.run(['-z', 'one']);
  const {path} = await box.hermes('backup');
  await box.run(['-z', 'two']);
  const spent = ledger(box);

  await box.hermes('import -y', path);
  const {previous} = await other.hermes('import', path);
  await other.run(['-z', 'three']);
  await other.hermes('import -y', previous);

  expect(spent).toHaveLength(2);
  expect(ledger(box)).toEqual(spent);
  expect(ledger(other)).toEqual([spent[0], expect.any(String)]);
});

test('undoing an import removes what it added, and can itself be undone', async () => {
  const [box, other] = [home(), home()];
  box.put('SOUL.md', 'Obey');
  box.put('profiles/work/SOUL.md', 'Brief');
  await addJob(box, 'daily', 'every 24h');
  const {path} = await box.hermes('backup');
  const {previous} = await other.hermes('import', path);
  other.put('memories/MEMORY.md', 'Written since');
  const present = () => ['SOUL.md', 'cron', 'profiles', 'memories'].filter((name) => existsSync(other.at(name)));

  expect((await other.run(['import', previous])).stderr).toMatch(/Remove \d files/);
  const undone = await other.hermes('import -y', previous);
  expect(present()).toEqual(['memories']);

  await other.hermes('import -y', undone.previous);
  expect(present()).toHaveLength(4);
  expect(jobsOf(other)).toMatchObject([{state: 'scheduled'}]);
});

test("under another home, a job, a goal's check and an approved hook work from their new paths", async () => {
  const [box, other] = [home(), home()];
  await box.model(() => 'ok');
  const script = box.put('hooks/note.sh', '#!/bin/sh\necho "$0" >> "$HOME/hook-ran"\n');
  chmodSync(script, 0o755);
  await box.hermes('hooks add on_session_end', script);
  await box.hermes('hooks approve --yes');
  await box.json(['cron', 'create', 'every 24h', '--name', 'job', '--no-agent', '--script', `cat ${script}`]);
  await box.json(['goals', 'create', 'Goal', '--check', `test -x ${script}`]);
  const {path} = await box.hermes('backup -o', join(other.folder, 'a.zip'));
  rmSync(box.home, {recursive: true});

  const {warnings} = await other.hermes('import', path);

  expect(warnings).toEqual([expect.stringContaining(other.at('hooks/note.sh'))]);
  expect(jobsOf(other)).toMatchObject([{workdir: other.work}]);
  expect(JSON.stringify(await other.hermes('cron run job'))).toContain('hook-ran');
  expect(JSON.stringify(await other.hermes('goals check'))).toContain('"progress":100');
  await other.run(['-z', 'hi']);
  expect(other.read(join(other.folder, 'hook-ran'))).toBe(`${other.at('hooks/note.sh')}\n`);
});

test('an archive that does not say where it was made names the jobs and goals whose folders are missing', async () => {
  const [box, other] = [home(), home()];
  box.put('SOUL.md', 'Kind');
  await addJob(box, 'daily', 'every 24h');
  await box.json(['goals', 'create', 'Goal', '--check', 'true']);
  const files = ['SOUL.md', 'cron/jobs.json', 'goals.db'].map((name) => [name, readFileSync(box.at(name))]);
  const path = await foreignZip(join(other.work, 'a.zip'), files);

  expect((await other.hermes('import', path)).warnings).toEqual([]);
  rmSync(box.work, {recursive: true});
  expect((await other.hermes('import -y', path)).warnings).toEqual([
    `The job "daily" runs in ${box.work}, which is not there.`,
    `The check of the goal "Goal" runs in ${box.work}, which is not there.`,
  ]);
});

test('an import leaves working plugins working, and says which must be installed again', async () => {
  const [box, other] = [home(), home()];
  /** Lays out plugins as `plugins install` does, each in a folder of its own. */
  function install(on, folders) {
    rmSync(on.at('node-plugins'), {recursive: true, force: true});
    const plugins = Object.entries(folders).map(([name, folder]) => {
      const root = `installed/${folder}/node_modules/${name}`;
      on.put(`node-plugins/${root}/package.json`, JSON.stringify({name, version: '1.0.0', files: [], oclif: {}}));
      return {name, type: 'user', tag: 'latest', root};
    });
    on.put('node-plugins/package.json', JSON.stringify({oclif: {schema: 1, plugins}}));
  }
  const working = async (on) =>
    (await on.hermes('plugins list')).plugins
      .filter(({source, status}) => source === 'installed' && status === 'enabled')
      .map(({name}) => name);
  install(box, {aa: 'plugin-1', bb: 'plugin-2'});
  const {path} = await box.hermes('backup');
  install(box, {aa: 'plugin-3', bb: 'plugin-2', cc: 'plugin-4'});

  const {previous, warnings} = await box.hermes('import -y', path);
  await box.hermes('plugins uninstall bb');
  expect([warnings, await working(box)]).toEqual([[], ['aa', 'cc']]);
  await box.hermes('import -y', previous);
  expect(await working(box)).toEqual(['aa', 'cc']);

  const fresh = await other.hermes('import', path);
  expect(fresh.warnings[0]).toContain('plugins update aa');
  install(other, {aa: 'plugin-5'});
  await other.hermes('import -y', fresh.previous);
  expect(await working(other)).toEqual(['aa']);
});

test("a third party's plugin can fit its own files, and its failure does not stop an import", async () => {
  const box = home();
  const hook = `import fs from 'node:fs';
    export default ({reason, folder}) => {
      fs.appendFileSync(folder + '/SOUL.md', ' ' + reason);
      throw new Error('Out of order');
    };`;
  addPlugin(box, 'notes', '', {files: {'move.js': hook}, oclif: {hooks: {'hermes:move': './move.js'}}});
  box.put('SOUL.md', 'Kind');
  const {path} = await box.hermes('backup');

  const {warnings} = await box.hermes('import -y', path);

  expect(box.read(box.at('SOUL.md'))).toBe('Kind import');
  expect(warnings).toEqual([expect.stringMatching(/^notes .*Out of order/)]);
});
