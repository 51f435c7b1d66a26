import {mkdirSync, readdirSync, renameSync, statSync, symlinkSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import {daemonPlace} from '../src/daemon/wire.ts';
import {userWithRuntime} from './support.ts';

/** These prompts all fail, for want of llama.cpp, but only after they have reached the background process. */
function user(local = {}) {
  const box = userWithRuntime();
  const config = {model: {provider: 'local', default: box.write('tiny.gguf', 'GGUF')}, local};
  box.configure(config);
  box.write(`${box.home}/profiles/other/config.yaml`, JSON.stringify(config));
  onTestFinished(() => box.run(['local', 'stop']));
  async function prompt(...args) {
    const {code, stderr} = await box.run([...args, '-z', 'Hi']);
    expect([code, stderr]).toEqual([
      1,
      expect.stringMatching(/embedded model failed: Cannot find package 'node-llama-cpp'/),
    ]);
  }
  return {box, prompt, pid: async () => (await box.json(['local', 'list'])).pid};
}

test('profiles share one process, which only this user can reach, and which stops when told to', async () => {
  const {box, prompt, pid} = user();
  expect(await pid()).toBe(null);
  await Promise.all([prompt(), prompt('-p', 'other')]);
  const first = await pid();
  await prompt('-p', 'other');
  expect([first, await pid()]).toEqual([expect.any(Number), first]);
  const {socket} = daemonPlace(join(box.home, 'downloads'));
  expect(statSync(dirname(socket)).mode & 0o777).toBe(0o700);

  expect(await box.json(['local', 'stop'])).toEqual({stopped: true});
  expect([await pid(), box.exists(socket)]).toEqual([null, false]);
  expect(await box.json(['local', 'stop'])).toEqual({stopped: false});
});

test('a killed process is replaced', async () => {
  const {prompt, pid} = user();
  await prompt();
  const killed = await pid();
  process.kill(killed, 'SIGKILL');
  await prompt();
  expect([null, killed]).not.toContain(await pid());
});

test('an idle process ends by itself', async () => {
  const {box, prompt} = user({keep_alive: 0.2});
  await prompt();
  await expect.poll(() => readdirSync(join(box.home, 'downloads', 'engine'))).toEqual(['log']);
});

test('downloads whose path is too long for a socket work too', async () => {
  const {box, prompt, pid} = user();
  const deep = join(box.folder, 'd'.repeat(120), 'downloads');
  mkdirSync(dirname(deep));
  renameSync(join(box.home, 'downloads'), deep);
  symlinkSync(deep, join(box.home, 'downloads'));
  await prompt();
  expect(await pid()).toEqual(expect.any(Number));
});
