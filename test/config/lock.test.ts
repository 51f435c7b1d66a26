import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {mkdirSync, readdirSync, utimesSync, writeFileSync} from 'node:fs';
import {hostname} from 'node:os';
import {dirname, join} from 'node:path';
import {setTimeout} from 'node:timers/promises';
import {buildSync} from 'esbuild';
import {expect, onTestFinished, test} from 'vitest';
import {withFileLock} from '../../src/kit/lock.ts';
import {ROOT, temporaryFolder} from '../support/sandbox.ts';

const HOURS_AGO = new Date(Date.now() - 1e7);

test('holders take turns, and a failure releases the lock', async () => {
  const folder = temporaryFolder();
  let count = 0;
  const increment = async () => {
    const seen = count;
    await setTimeout(2);
    count = seen + 1;
    throw new Error('failed');
  };
  await Promise.allSettled(Array.from({length: 10}, () => withFileLock(join(folder, 'file'), increment)));
  expect(count).toBe(10);
  expect(readdirSync(folder)).toEqual([]);
});

test('a lock holds while its process lives, even paused for hours, and is taken over once that is killed', async () => {
  const path = join(temporaryFolder(), 'file');
  const contents = `import {withFileLock} from './src/kit/lock.ts';
    withFileLock(process.argv[2], () => new Promise(() => { console.log('held'); setInterval(() => {}, 1000); }));`;
  const outfile = join(temporaryFolder(), 'holder.cjs');
  buildSync({stdin: {contents, resolveDir: ROOT}, bundle: true, platform: 'node', outfile});
  const holder = spawn(process.execPath, [outfile, path]);
  onTestFinished(() => void holder.kill('SIGKILL'));
  await once(holder.stdout, 'data');
  holder.kill('SIGSTOP');
  const lock = join(dirname(path), '.file.hermes-lock');
  // Without a /proc, a lock that is older than its process counts as that of an earlier one.
  if (process.platform === 'linux') utimesSync(join(lock, readdirSync(lock)[0]), HOURS_AGO, HOURS_AGO);

  await expect(withFileLock(path, () => 'mine', {timeoutMs: 50})).rejects.toThrow(`locked by process ${holder.pid}`);
  holder.kill('SIGKILL');
  await once(holder, 'exit');
  expect(await withFileLock(path, () => 'mine', {timeoutMs: 50})).toBe('mine');
});

test.each([
  ['a process whose id another has now', `${process.pid}@${encodeURIComponent(hostname())}@earlier@x`, HOURS_AGO, true],
  ['another machine that has fallen silent', '1@elsewhere@@x', HOURS_AGO, true],
  ['another machine that is at work', '1@elsewhere@@x', undefined, false],
])('the lock of %s', async (_, holder, lastBeat, isTaken) => {
  const folder = temporaryFolder();
  const lock = join(folder, '.file.hermes-lock');
  mkdirSync(lock);
  writeFileSync(join(lock, holder), '');
  if (lastBeat) utimesSync(join(lock, holder), lastBeat, lastBeat);
  const outcome = await withFileLock(join(folder, 'file'), () => 'mine', {timeoutMs: 0}).catch(({code}) => code);
  expect(outcome).toBe(isTaken ? 'mine' : 'locked');
});
