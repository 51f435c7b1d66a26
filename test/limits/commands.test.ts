import {join} from 'node:path';
import {expect, test} from 'vitest';
import {sandbox} from '../support/sandbox.ts';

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
