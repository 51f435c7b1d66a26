import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import {basename, join} from 'node:path';
import Sqlite from 'better-sqlite3';
import {expect, test} from 'vitest';
import {latin1Path, shiftedClock, signalAt} from '../../../test/support/mishaps.ts';
import {temporaryFolder} from '../../../test/support/sandbox.ts';
import {unpackZip, writeZip} from '../src/zip.ts';
import {foreignZip, home} from './support.ts';

const leftovers = (box) =>
  readdirSync(box.folder, {recursive: true}).filter((name) => /hermes-archive-|\.part$/.test(name));

function rowsOf(path) {
  const db = new Sqlite(path);
  const found = [db.pragma('integrity_check', {simple: true}), ...db.prepare('select v from t').pluck().all()];
  db.close();
  return found;
}

test('a large file passes through a backup and an import without being held in memory', async () => {
  const [box, other] = [home(), home()];
  const size = 192 * 2 ** 20;
  truncateSync(box.put('skills/a/large', ''), size);
  const {path} = await box.hermes('backup');
  const measuring = other.preloading("process.on('exit', () => console.error(process.resourceUsage().maxRSS));");

  const {code, stderr} = await other.run(['import', path], measuring);

  expect(code).toBe(0);
  expect(statSync(other.at('skills/a/large')).size).toBe(size);
  expect(Number(stderr) * 1024).toBeLessThan(size);
});

test("the home's own linked folders are saved, and other links are named", async () => {
  const [box, other] = [home(), home()];
  box.write('dotfiles/memories/MEMORY.md', 'A note');
  box.write('dotfiles/skills/a/SKILL.md', 'A skill');
  for (const name of ['memories', 'skills']) symlinkSync(join(box.work, 'dotfiles', name), box.at(name));
  mkdirSync(box.at('profiles/b/skills'), {recursive: true});
  for (const name of ['skills/loop', 'profiles/b/skills/loop']) symlinkSync('loop', box.at(name));

  const {path, warnings} = await box.hermes('backup');

  expect(warnings.map((text) => text.split(' ')[0]).sort()).toEqual(['profiles/b/skills/loop', 'skills/loop']);
  expect((await other.hermes('import', path)).restored.sort()).toEqual(['memories/MEMORY.md', 'skills/a/SKILL.md']);
  box.put('memories/MEMORY.md', 'Changed');
  await box.hermes('import -y', path);
  expect(box.read('dotfiles/memories/MEMORY.md')).toBe('A note');
});

test.runIf(process.platform === 'linux')('odd names and an idle database come back byte for byte', async () => {
  const [box, other] = [home(), home()];
  box.put('skills/a/back\\slash', 'one');
  mkdirSync(latin1Path(box.at('skills/a'), 'été'));
  writeFileSync(latin1Path(box.at('skills/a'), 'été/résumé.txt'), 'two');
  new Sqlite(box.at('skills/a/zip.db')).exec("create table t as select 'x' as v; insert into t values ('y')").close();
  const {path, warnings} = await box.hermes('backup');

  for (const _ of ['into a new home', 'over the same files']) {
    await other.hermes('import -y', path);
    expect(other.read(other.at('skills/a/back\\slash'))).toBe('one');
    expect(readFileSync(latin1Path(other.at('skills/a'), 'été/résumé.txt'), 'utf8')).toBe('two');
    expect(readFileSync(other.at('skills/a/zip.db'))).toEqual(readFileSync(box.at('skills/a/zip.db')));
  }
  expect(warnings).toEqual([]);
});

test("another program's zip: links are skipped, and UTF-8 names are read without their flag", async () => {
  const box = home();
  box.put('config.yaml', 'mine: 1\n');
  const path = await foreignZip(join(box.work, 'a.zip'), [
    ['config.yaml', '/dotfiles/config.yaml', {mode: 0o120777}],
    ['skills/周报/SKILL.md', 'A skill'],
  ]);
  const bytes = readFileSync(path);
  // The flags are the ninth and tenth byte of each record in the central directory.
  for (const {index} of bytes.toString('latin1').matchAll(new RegExp(`PK${String.fromCharCode(1, 2)}`, 'g')))
    bytes[index + 9] &= ~8;
  writeFileSync(path, bytes);

  expect(await box.hermes('import', path)).toMatchObject({
    restored: ['skills/周报/SKILL.md'],
    warnings: [expect.stringMatching(/^config\.yaml is a link/)],
  });
  expect(box.read(box.at('config.yaml'))).toBe('mine: 1\n');
});

/** Leaves a database and its log as a kill would, with one more row in the log. */
function crashWith(path, value) {
  const db = new Sqlite(path);
  db.exec(`pragma journal_mode = wal; insert into t values ('${value}')`);
  for (const ending of ['', '-wal']) copyFileSync(path + ending, `${path}${ending}.kept`);
  db.close();
  for (const ending of ['', '-wal']) renameSync(`${path}${ending}.kept`, path + ending);
}

test("the log of a database that was moved away is set aside, and the database is the archive's", async () => {
  const box = home();
  new Sqlite(box.at('notes.db')).exec("pragma journal_mode = wal; create table t as select 'saved' as v").close();
  const {path} = await box.hermes('backup');
  crashWith(box.at('notes.db'), 'later');
  rmSync(box.at('notes.db'));

  const {previous} = await box.hermes('import', path);

  expect(rowsOf(box.at('notes.db'))).toEqual(['ok', 'saved']);
  expect((await unpackZip(previous, temporaryFolder())).files).toEqual(['notes.db-wal']);
});

test('a home that was zipped by hand keeps what was only in a log', async () => {
  const [box, other] = [home(), home()];
  new Sqlite(box.at('notes.db')).exec("create table t as select 'saved' as v").close();
  crashWith(box.at('notes.db'), 'later');
  const files = ['notes.db', 'notes.db-wal'].map((name) => [name, readFileSync(box.at(name))]);

  await other.hermes('import', await foreignZip(join(box.work, 'a.zip'), [['SOUL.md', 'Kind'], ...files]));

  expect(rowsOf(other.at('notes.db'))).toEqual(['ok', 'saved', 'later']);
});

test('a file that goes after the archive was begun is skipped', async () => {
  const box = home();
  const files = ['first', 'dropped', 'last'].map((name) => ({name, source: box.write(name, name)}));
  const dropped = files[1].source;
  Object.defineProperty(files[0], 'source', {
    get() {
      setImmediate(() => rmSync(dropped, {force: true}));
      return join(box.work, 'first');
    },
  });

  expect(await writeZip(join(box.work, 'a.zip'), files)).toBe(2);
  expect((await unpackZip(join(box.work, 'a.zip'), temporaryFolder())).files).toEqual(['first', 'last']);
});

test('--keep and the list of snapshots go by what was made last, whatever the zone and the clock', async () => {
  const box = home();
  box.put('SOUL.md', 'Kind');
  const made = [];
  for (const options of [{env: shiftedClock(box, 365)}, {env: {TZ: 'Asia/Tokyo'}}, {env: {TZ: 'America/Los_Angeles'}}])
    made.push(basename((await box.json(['backup', '-o', 'kept/', '--keep', '2'], options)).path));

  expect(readdirSync(join(box.work, 'kept')).sort()).toEqual(made.slice(1).sort());
});

test.each(['SIGTERM', 'SIGKILL'])('a backup that gets %s leaves nothing behind for long', async (signal) => {
  const box = home();
  box.put('.env', 'A_KEY=fake');
  truncateSync(box.put('skills/a/large', ''), 8 * 2 ** 20);

  const stopped = await box.run(['backup'], {env: signalAt(box, signal, 'openSync', '.tmp')});

  expect(stopped.code).toBe(signal === 'SIGTERM' ? 130 : null);
  expect(readdirSync(box.folder).filter((name) => name.endsWith('.zip'))).toEqual([]);
  expect(leftovers(box).length > 0).toBe(signal === 'SIGKILL');
  await box.hermes('backup');
  expect(leftovers(box)).toEqual([]);
});

test('an import that is killed half-way is finished by the next, which says where the last whole state is', async () => {
  const box = home();
  const names = ['SOUL.md', 'memories/MEMORY.md'];
  const texts = () => names.map((name) => box.read(box.at(name)));
  for (const name of names) box.put(name, 'saved');
  const {path} = await box.hermes('backup');
  for (const name of names) box.put(name, 'later');

  await box.run(['import', path, '-y'], {env: signalAt(box, 'SIGKILL', 'renameSync', 'MEMORY.md')});
  expect(texts()).toEqual(['saved', 'later']);
  const {warnings} = await box.hermes('import -y', path);

  expect(texts()).toEqual(['saved', 'saved']);
  expect(leftovers(box)).toEqual([]);
  expect((await box.hermes('import -y', warnings[0].match(/cut short.* (\S+\.zip)/)[1])).warnings).toEqual([]);
  expect(texts()).toEqual(['later', 'later']);
});

test('the question names both profiles, and the help names the flag that the error asks for', async () => {
  const box = home();
  box.put('SOUL.md', 'Kind');
  box.put('profiles/work/SOUL.md', 'Brief');
  const {path} = await box.hermes('-p work backup');

  expect((await box.run(['import', path])).stderr).toMatch(/backup of the profile work.*profile default.*--yes/s);
  expect((await box.run(['import', '--help'])).stdout).toContain('--yes');
  expect((await box.run(['import', path, '--force'])).stdout).toContain('To undo this: hermes -p default import /');
});
