import {readdirSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {jsonLines, sandbox} from '../support/sandbox.ts';

/** A limit on the size of files makes writes fail partway, as a full disk does, and needs no privileges. */
function runWithoutRoom(box, blocks, args) {
  return box.run(args, {under: ['sh', '-c', `ulimit -f ${blocks}; exec "$@"`, 'sh']});
}

test('a config change without room names the file, and leaves it as it was', async () => {
  const box = sandbox();
  const original = `${'# a comment\n'.repeat(500)}agent:\n  max_turns: 5\n`;
  const file = box.write(join(box.home, 'config.yaml'), original);

  const {code, stderr} = await runWithoutRoom(box, 2, ['config', 'set', 'agent.max_turns', '6']);

  expect(code).not.toBe(0);
  expect(stderr).toMatch(/config\.yaml.*(room|too large)/s);
  expect(box.read(file)).toBe(original);
  expect(readdirSync(box.home).filter((name) => /config|\.tmp$/.test(name))).toEqual(['config.yaml']);
});

test('an answer without room to be saved is still shown, and the session resumes', async () => {
  const box = sandbox();
  const long = `${'word '.repeat(200_000)}end`;
  const server = await box.model(['first answer', long, 'third answer'], {config: {model: {context_length: 2e6}}});
  await box.run(['-z', 'one']);

  const {code, stdout, stderr} = await runWithoutRoom(box, 600, ['-c', '-z', 'two']);

  expect(code).toBe(1);
  expect(stderr).toMatch(/sessions\.db.*room/s);
  expect(stdout).toBe('');
  expect(stderr.includes(long)).toBe(true);
  expect(await box.run(['-c', '-z', 'three'])).toMatchObject({code: 0, stdout: 'third answer\n'});
  expect(server.requests.at(-1).raw).toMatch(/first answer.*two.*three/);
});

test('a program is told of a reply that could not be saved, and only of such a one', async () => {
  const box = sandbox();
  const long = 'word '.repeat(200_000);
  await box.model([long, 'short'], {config: {model: {context_length: 2e6}}});

  const lines = jsonLines((await runWithoutRoom(box, 600, ['-z', 'one', '--json'])).stdout).map(({data}) => data);

  expect(lines.filter(({type}) => type === 'notice')).toMatchObject([{code: 'reply_unsaved'}]);
  expect(lines.at(-1)).toMatchObject({ok: false, message: ''});
  expect(lines.at(-1).unsaved_reply === long).toBe(true);
  expect((await runWithoutRoom(box, 600, ['-z', 'two', '--json'])).stdout).not.toContain('unsaved');
});

test('an edit without room leaves the file as it was, and tells the model', async () => {
  const box = sandbox();
  const original = `old\n${'line\n'.repeat(200_000)}`;
  box.write('big.txt', original);
  const patch = {name: 'patch', args: {path: 'big.txt', old_string: 'old', new_string: 'new'}};
  const server = await box.model([{calls: [patch]}, 'gave up']);

  expect(await runWithoutRoom(box, 900, ['-z', 'edit'])).toMatchObject({code: 0, stdout: 'gave up\n'});

  expect(server.requests[1].toolResults[0]).toMatch(/room|too large/);
  expect(box.read('big.txt') === original).toBe(true);
  expect(readdirSync(box.work)).toEqual(['big.txt']);
});
