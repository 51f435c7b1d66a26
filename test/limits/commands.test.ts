import {join} from 'node:path';
import {expect, test} from 'vitest';
import {sandbox} from '../support/sandbox.ts';
import {nested} from './support.ts';

const text = (length) => 'x'.repeat(length);

test.each([
  ["a goal's title", 500, (size) => ['goals', 'create', text(size)]],
  ["a task's title", 1000, (size) => ['kanban', 'create', text(size)]],
  ["a task's assignee", 200, (size) => ['kanban', 'create', 'Work', '--assignee', text(size)]],
  ["a task's check", 10_000, (size) => ['kanban', 'create', 'Work', '--verify', text(size)]],
  ['the days of insights', 3660, (size) => ['insights', '--days', String(size)]],
])('%s may reach %i, and no more', async (_, limit, argsAt) => {
  const box = sandbox();
  const [within, past] = await Promise.all([box.run(argsAt(limit)), box.run(argsAt(limit + 1))]);
  expect(within.code).toBe(0);
  expect([past.code, past.stderr.replaceAll(',', '')]).toEqual([2, expect.stringContaining(String(limit))]);
});

test('skills are found five folders down, and no deeper', async () => {
  const box = sandbox();
  for (const path of ['a/b/c/d/near', 'a/b/c/d/e/far']) {
    box.write(join(box.home, 'skills', path, 'SKILL.md'), `---\ndescription: At ${path}\n---\nText`);
  }
  const listed = JSON.stringify(await box.json(['skills', 'list']));
  expect([listed.includes('d/near'), listed.includes('e/far')]).toEqual([true, false]);
});

test('a session runs 32 background processes, and refuses the next', async () => {
  const box = sandbox();
  const start = {name: 'terminal', args: {command: 'cat', background: true}};
  const server = await box.model([{calls: Array(33).fill(start)}, 'done']);
  expect((await box.run(['-z', 'hi'])).code).toBe(0);
  expect(server.requests[1].toolResults.slice(-2)).toEqual([
    expect.stringContaining('Started'),
    expect.stringContaining('32 processes are running'),
  ]);
});

test('the board refuses deep JSON, in an import or as metadata', async () => {
  const box = sandbox();
  const refusal = {code: 2, stderr: expect.stringContaining('nested more than 200 levels')};
  const load = (field) => box.run(['kanban', 'import', '-'], {input: `{"title": "Deep", ${field}}`});
  expect(await load(`"body": ${nested(50_000)}`)).toMatchObject(refusal);
  expect(await load(`"id": "t_00000001", "extra": ${nested(199)}`)).toMatchObject({code: 0});
  const complete = (depth) => box.run(['kanban', 'complete', 't_00000001', '--metadata', `{"a": ${nested(depth)}}`]);
  expect(await complete(50_000)).toMatchObject(refusal);
  expect(await complete(199)).toMatchObject({code: 0});
});

test('a memory file over 5 MB is left out of the prompt, and left as it is', async () => {
  const box = sandbox();
  const note = (name, size) => box.write(join(box.home, 'memories', name), `In ${name}`.padEnd(size, '.'));
  note('USER.md', 5_000_000);
  const path = note('MEMORY.md', 5_000_001);
  const server = await box.model([{calls: [{name: 'memory', args: {action: 'remove', old_text: 'In'}}]}, 'ok']);
  expect((await box.run(['-z', 'hi'])).stderr).toContain(`${path} is larger than 5 MB`);
  expect(server.requests[0].raw.match(/In \w+\.md/g)).toEqual(['In USER.md']);
  expect(server.requests[1].toolResults[0]).toContain('is larger than');
  expect(box.read(path)).toHaveLength(5_000_001);
});

test('a denial prints its pattern only while that is short enough to use', async () => {
  const box = sandbox();
  const remove = (length) => ({name: 'terminal', args: {command: `rm -rf ../${text(length)}`}});
  await box.model([{calls: [remove(3), remove(100_000)]}, 'ok']);
  const {stderr} = await box.run(['-z', 'hi', '--fail-on-denied']);
  expect(stderr).toMatch(/--allow .*\/xxx'/);
  expect(stderr.length).toBeLessThan(3000);
});
