import {readdirSync, statSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import {runProcess} from '../../src/kit/process.ts';
import {isRunning, KEY, workbench} from './workbench.ts';

const spillOf = (content) => / is in (.+)\]/.exec(content)[1];

test.each([
  ['echo one; echo two >&2; echo three', 'one\ntwo\nthree', 0],
  ['echo one >/dev/stderr; echo two >/dev/stdout', 'one\ntwo', 0],
  ['true', '[exit code 0, no output]', 0],
  ['echo no; exit 3', 'no\n[exit code 3]', 3],
  ['kill -KILL $$', '[exit code 137]', 137],
  ['cat; wait; [[ $PAGER == cat ]] && echo done', 'done', 0],
  [String.raw`printf '\e[1;31mred\e[0m\e]0;title\a\r\n50%%\r100%%\a'`, 'red\n50%\n100%␇', 0],
  [String.raw`printf '${KEY.slice(0, 9)}\e[31m${KEY.slice(9)}'`, '[hidden-secret:MY_KEY]', 0],
])('%s', async (command, content, exitCode) => {
  expect(await workbench().call('terminal', {command})).toEqual({content, isError: exitCode > 0, display: {exitCode}});
});

test('a command runs in its workdir, and no start-up file runs before it', async () => {
  const bench = workbench({env: {BASH_ENV: '~/.bashrc', SSH_CLIENT: 'x'}});
  bench.write('../.bashrc', 'echo from-rc');
  bench.write('sub folder/a', '');
  expect(await bench.text('terminal', {command: 'pwd', workdir: 'sub folder'})).toBe(join(bench.work, 'sub folder'));
});

test.each([
  [{command: ' '}, 'empty'],
  [{command: 'a\0b'}, 'NUL'],
  [{command: 'true', timeout: -1}, 'positive'],
  [{command: 'true', workdir: 'missing'}, 'missing is not a folder. Call again without workdir.'],
  [{command: 'true', workdir: process.execPath}, 'is not a folder. Call again'],
])('%j is refused with the reason', async (args, reason) => {
  await expect(workbench().call('terminal', args)).rejects.toThrow(reason);
});

test('a background child does not hold up the call, lives on, and stays out of later output', async () => {
  const bench = workbench();
  const command = '(while :; do echo noise; echo >>beats; sleep 0.02; done) & echo $! >pid; echo ok';
  expect(await bench.text('terminal', {command})).toContain('ok');
  const pid = Number(bench.read('pid'));
  onTestFinished(() => process.kill(pid));
  const beats = bench.read('beats').length;
  expect(await bench.text('terminal', {command: 'sleep 0.1; echo next'})).toBe('next');
  await expect.poll(() => bench.read('beats').length).toBeGreaterThan(beats + 3);
});

test.each([
  ['a pipeline', `sh -c 'echo $$ >pid; exec sleep 600' | cat`],
  ['a child that ignores SIGTERM', `sh -c 'trap "" TERM; echo $$ >pid; exec sleep 600' & wait`],
  ...(process.platform === 'linux' ? [['a group of its own', 'set -m; sleep 600 & echo $! >pid; wait']] : []),
])('an interrupt ends %s', async (_, command) => {
  const bench = workbench();
  const result = bench.text('terminal', {command});
  await expect.poll(() => bench.read('pid')).toMatch(/\n/);
  expect(isRunning(bench.read('pid'))).toBe(true);
  bench.interrupt.abort();
  expect(await result).toContain('[Interrupted]');
  await expect.poll(() => isRunning(bench.read('pid'))).toBe(false);
});

test('a timeout ends the whole group and keeps the output so far', async () => {
  const bench = workbench({config: {terminal: {timeout: 1}}});
  const {content, isError} = await bench.call('terminal', {command: 'sleep 600 | cat & echo $!; wait'});
  expect([content, isError]).toEqual([expect.stringMatching(/^\d+\n\[Stopped after 1 s/), true]);
  expect(isRunning(Number.parseInt(content, 10))).toBe(false);
});

test("the call's timeout replaces the setting, however large it is", async () => {
  const bench = workbench({config: {terminal: {timeout: 0.001}}});
  expect(await bench.text('terminal', {command: 'sleep 0.1; echo late', timeout: 1e10})).toBe('late');
});

test('long output keeps its start and end, and the rest is in a private file', async () => {
  const bench = workbench({outputLimit: 1000});
  const content = await bench.text('terminal', {command: 'seq 20000; exit 1'});
  expect(content.length).toBeLessThanOrEqual(1000);
  expect(content).toMatch(/^1\n2\n.*\n20000\n\[exit code 1\]$/s);
  const path = spillOf(content);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(await bench.text('read_file', {path, offset: 12345, limit: 1})).toMatch(/^12345\|12345\n/);

  for (let old = 100; old < 150; old++) bench.write(join(dirname(path), `1000000000${old}-a.txt`), '');
  await bench.call('terminal', {command: 'seq 20000'});
  expect([readdirSync(dirname(path)).length, bench.exists(path)]).toEqual([30, true]);
});

test.each(['', 'a'])('a cut never splits an emoji (after %j)', async (prefix) => {
  for (const copies of [100_000, 600_000]) {
    const bench = workbench({outputLimit: 1001});
    bench.write('faces', prefix + '😀'.repeat(copies));
    const content = await bench.text('terminal', {command: 'cat faces'});
    expect(content).toMatch(/^a?😀+\n\[Output cut.*\]\n😀+$/u);
    expect(bench.read(spillOf(content)).includes('\ufffd')).toBe(false);
  }
});

test('runProcess feeds stdin, keeps the streams apart and bounds each', async () => {
  const {work, env} = workbench();
  const options = {cwd: work, env, input: `start${'-'.repeat(1e6)}close`, keepBytes: 5};
  expect(await runProcess('sh', ['-c', 'cat; printf oops >&2'], options)).toEqual({
    exitCode: 0,
    stopped: undefined,
    stdout: {head: 'start', tail: 'close', omittedBytes: 1e6},
    stderr: {head: 'oops', tail: '', omittedBytes: 0},
  });
  expect((await runProcess('true', [], options)).exitCode).toBe(0);
  await expect(runProcess(join(work, 'missing'), [], options)).rejects.toThrow('no such program');
});
