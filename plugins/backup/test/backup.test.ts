import {execFileSync} from 'node:child_process';
import {appendFileSync, readFileSync, statSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {findProgram} from '../../../test/support/programs.ts';
import {startRuntime} from '../../../test/support/runtime.ts';
import {BIN, sandbox} from '../../../test/support/sandbox.ts';
import backup from '../src/register.ts';
import {unpackZip, writeZip} from '../src/zip.ts';

const previews = async (box) => JSON.stringify(await box.json(['sessions', 'list']));

test('a backup made while a session is writing restores in another home, without caches', async () => {
  const box = sandbox();
  const server = await box.model(() => ({calls: [{name: 'terminal', args: {command: 'true'}}]}));
  box.write(join(box.home, 'skills/a/SKILL.md'), 'skill');
  box.write(join(box.home, 'cache/big'), 'cached');
  const {child} = box.start(['-z', 'busy session', '--max-turns', '100000']);
  await expect.poll(() => server.requests.length).toBeGreaterThan(3);
  const {path} = await box.json(['backup']);
  child.kill('SIGKILL');

  const other = sandbox();
  const {restored} = await other.json(['import', path]);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(restored).toEqual(expect.arrayContaining(['config.yaml', 'sessions.db', 'skills/a/SKILL.md']));
  expect(restored.filter((name) => /cache|-wal/.test(name))).toEqual([]);
  expect(await previews(other)).toContain('busy session');
});

test('an import asks before it replaces, mends a broken home, and can be undone', async () => {
  const box = sandbox();
  await box.model(['ok']);
  await box.run(['-z', 'kept']);
  const {path} = await box.json(['backup', '-o', 'saved.zip']);
  box.write(join(box.home, 'config.yaml'), 'x: [1');
  box.write(join(box.home, 'sessions.db'), 'not a database at all, not even a little');

  expect(await box.run(['import', path])).toMatchObject({code: 2, stderr: expect.stringContaining('--yes')});
  const {previous} = await box.json(['import', path, '-f']);
  expect(await previews(box)).toContain('kept');
  await box.json(['import', previous, '--yes']);
  expect(box.read(join(box.home, 'config.yaml'))).toBe('x: [1');
});

test('a damaged, foreign or escaping archive changes nothing; a zipped folder is understood', async () => {
  const box = sandbox();
  const source = box.write('source', 'model: abc');
  const zipped = async (name) => {
    await writeZip(join(box.work, 'a.zip'), [{name, source}]);
    return readFileSync(join(box.work, 'a.zip'));
  };
  const escaping = Buffer.from((await zipped('xx/config.yaml')).toString('latin1').replaceAll('xx/', '../'), 'latin1');
  for (const [bytes, cause] of [
    [(await zipped('config.yaml')).subarray(0, 60), /zip/],
    [await zipped('holiday.jpg'), /not a backup/],
    [escaping, /relative path/],
  ]) {
    expect(await box.run(['import', box.write('bad.zip', bytes), '-f'])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(cause),
    });
  }
  expect(box.exists(join(box.home, 'config.yaml'))).toBe(false);

  await box.json(['import', box.write('good.zip', await zipped('.hermes/config.yaml'))]);
  expect(box.read(join(box.home, 'config.yaml'))).toBe('model: abc');
});

test('/snapshot restores settings and sessions under a running chat, which goes on in a new session', async () => {
  const box = sandbox();
  await box.model(() => 'ok');
  const {session, runtime, profile} = await startRuntime(box, {backup});
  const chat = await session();
  await chat.submit('before');
  await chat.slash('/snap create good');
  await chat.submit('after');
  await profile.set('agent.max_turns', 7);

  const {session_id} = await chat.slash('/snapshot restore 1');
  await chat.request('session.close');

  expect(profile.read('agent.max_turns')).toBeUndefined();
  expect((await chat.request('session.history')).messages).toHaveLength(2);
  expect(await runtime.request('prompt.submit', {session_id, text: 'next'})).toMatchObject({ok: true});
  expect(
    (await runtime.request('command.dispatch', {session_id, text: '/snapshot', client: {local: true}})).text,
  ).toMatch(/before-restore.*good/s);
});

test("a backup needs no room in the home, and keeps a skill's lock file but not a process's", async () => {
  const box = sandbox();
  for (const name of ['cache', 'gateway.pid', 'cron/.tick.lock', 'skills/a/uv.lock', 'scripts/yarn.lock'])
    box.write(join(box.home, name), 'text');
  const {path} = await box.json(['backup']);

  expect((await sandbox().json(['import', path])).restored.sort()).toEqual(['scripts/yarn.lock', 'skills/a/uv.lock']);
});

test('a restore that stops half-way says where, and what holds the replaced files', async () => {
  const box = sandbox();
  box.configure({mine: 'old'});
  box.write(join(box.home, 'memories/MEMORY.md'), 'A note');
  const {path} = await box.json(['backup']);
  const other = sandbox();
  other.configure({mine: 'new'});
  other.write(join(other.home, 'memories'), 'a file in the way');

  const {code, stderr} = await other.run(['import', path, '--yes']);

  expect(code).toBe(1);
  expect(stderr).toMatch(/stopped at memories\/MEMORY\.md.*is in .*before-restore\.zip/s);
});

test('files that grow or go while an archive is written do not fail it', async () => {
  const box = sandbox();
  const source = box.write('log', 'line\n'.repeat(50_000));
  const path = join(box.work, 'a.zip');
  const growing = setInterval(() => appendFileSync(source, 'line\n'));
  await writeZip(path, [
    {name: 'gone', source: `${source}.old`},
    {name: 'first', source},
    {name: 'second', source},
  ]).finally(() => clearInterval(growing));

  expect((await unpackZip(path, box.work)).files).toEqual(['first', 'second']);
});

const bwrap = process.platform === 'linux' && findProgram('bwrap');

test.skipIf(!bwrap)('a home on a read-only file system is backed up with its sessions', async () => {
  const box = sandbox();
  await box.model(['ok']);
  await box.run(['-z', 'kept']);
  const path = join(box.work, 'a.zip');
  const mounts = ['--dev-bind', '/', '/', '--ro-bind', box.home, box.home];
  execFileSync(bwrap, [...mounts, process.execPath, BIN, 'backup', '-o', path], {env: box.env});

  const other = sandbox();
  await other.json(['import', path]);
  expect(await previews(other)).toContain('kept');
});
