import {appendFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {sandbox} from '../support/sandbox.ts';
import {agentBench} from './agent-bench.ts';
import {TOKEN} from './workbench.ts';

const read = (args) => (bench) => bench.call('read_file', {path: 'n.md', ...args});
const patch = (bench) => bench.call('patch', {path: 'n.md', old_string: 'one', new_string: '1\n1'});
const write = (bench) => bench.call('write_file', {path: 'n.md', content: 'first\n'});
const userAdds = ({box}) => appendFileSync(`${box.work}/n.md`, 'mine\n');
const undo = ({chat}) => chat.request('session.undo');
const TEXT = 'one\ntwo\nthree\n';
const LONG = `one\n${'x'.repeat(3000)}\n`;

async function replaceAfter(content, steps) {
  const box = sandbox();
  box.write('n.md', content);
  const bench = {box, ...(await agentBench(box))};
  for (const step of steps) await step(bench);
  const before = box.read('n.md');
  const result = await bench.call('write_file', {path: 'n.md', content: 'new\n'});
  return {result, before, after: box.read('n.md')};
}

test.each([
  ['was never read', TEXT, [], 'have not read it'],
  ['was only patched', TEXT, [patch], 'have not read it'],
  ['the user added to after the read', TEXT, [read(), userAdds], 'has changed'],
  ['the user added to before a patch', TEXT, [read(), userAdds, patch], 'has changed'],
  ['the user added to after a write', '', [write, userAdds], 'has changed'],
  ['was read in part', TEXT, [read({limit: 1}), read({offset: 3})], 'from line 2 on'],
  ['changed between two pages', TEXT, [read({limit: 1}), userAdds, read({offset: 2})], 'from line 1 on'],
  ['had a line cut', LONG, [read()], 'from line 2 on'],
  ['had a secret masked', `TOKEN=${TOKEN}\n`, [read()], 'only as a mask'],
  ['was read in a turn that was undone', TEXT, [read(), undo], 'have not read it'],
  ['is binary', 'one\0\0\0\0', [read()], 'binary file'],
])('write_file keeps a file that %s', async (_, content, steps, reason) => {
  const {result, before, after} = await replaceAfter(content, steps);
  expect(result).toContain(reason);
  expect(after).toBe(before);
});

test.each([
  ['was read', TEXT, [read()]],
  ['was read again after a change', TEXT, [read(), userAdds, read()]],
  ['was read page by page', TEXT, [read({offset: 2}), read({limit: 1})]],
  ['had its long line read alone', LONG, [read(), read({offset: 2, limit: 1})]],
  ['was read and then patched', TEXT, [read(), patch]],
  ['the model wrote', '', [write, patch, read({limit: 1})]],
  ['is blank', '\n', []],
  ['has that content already', 'new\n', []],
])('write_file replaces a file that %s', async (_, content, steps) => {
  expect(await replaceAfter(content, steps)).toMatchObject({result: 'Replaced n.md (1 line).', after: 'new\n'});
});

test('a read counts from the next reply on, also after a resume', async () => {
  const box = sandbox();
  box.write('n.md', TEXT);
  const reading = {name: 'read_file', args: {path: 'n.md'}};
  const writing = {name: 'write_file', args: {path: 'n.md', content: 'new\n'}};
  await box.model([{calls: [writing]}, 'ok', {calls: [reading, writing]}, 'ok', {calls: [writing]}, 'ok']);
  const contents = [];
  for (const flags of [[], [], ['-c']]) {
    await box.run([...flags, '-z', 'Rewrite it']);
    contents.push(box.read('n.md'));
  }
  expect(contents).toEqual([TEXT, TEXT, 'new\n']);
});
