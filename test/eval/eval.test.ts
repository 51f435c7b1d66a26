import {execFile} from 'node:child_process';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {isSolved, prepare, runShell} from '../../eval/task.ts';
import {HELD_OUT, TASKS} from '../../eval/tasks/index.ts';
import {modelServer, ROOT, sandbox} from '../support/sandbox.ts';

test.each([...TASKS, ...HELD_OUT])('the check of $name fails on a boast and passes on the solution', (task) => {
  const box = sandbox();
  const place = {home: box.folder, cwd: box.work};
  prepare(task, place);
  expect(isSolved(task, place, `Done: ${task.prompt}`)).toBe(false);
  expect(isSolved(task, place, runShell(task.solution, place).stdout)).toBe(true);
});

function evaluate(box, args, env = {}) {
  const options = {cwd: ROOT, env: {...box.env, ...env}};
  return new Promise((resolve) => {
    execFile(process.execPath, ['scripts/run-ts.mjs', 'eval/main.ts', ...args], options, (error, stdout, stderr) =>
      resolve({code: error?.code ?? 0, stdout, stderr}),
    );
  });
}

const usage = {input: 100, output: 7};
const SOLVES_ONE = [
  {calls: [{name: 'terminal', args: {command: 'chmod +x deploy.sh'}}], usage},
  {text: 'It runs now.', usage},
  {text: 'I have moved it.', usage},
];
const REPORT =
  /make-executable\W+pass 2\W+move-file\W+FAIL 1\W+passed, of 2\W+1\W+steps\W+3\W+input tokens\W+300\W+output tokens\W+21\b/;

test('reports on the configured model, and leaves the home as it was', async () => {
  const box = sandbox();
  await box.model(SOLVES_ONE);
  const {code, stdout} = await evaluate(box, ['make-executable', 'move-file', '--logs', box.work]);
  expect({code, stdout}).toEqual({code: 0, stdout: expect.stringMatching(REPORT)});
  expect(JSON.parse(box.read('hermes/move-file.json'))).toMatchObject({passed: false, answer: 'I have moved it.\n'});
  expect(box.exists(join(box.home, 'sessions.db'))).toBe(false);
});

test('reports the same on a server, which alone gets the key', async () => {
  const server = await modelServer(SOLVES_ONE);
  const args = ['make-executable', 'move-file', '--url', server.url, '--model', 'any'];
  const {stdout} = await evaluate(sandbox(), args, {EVAL_API_KEY: 'fake-eval-key'});
  expect(stdout).toMatch(REPORT);
  expect(server.requests[0]).toMatchObject({headers: {authorization: 'Bearer fake-eval-key'}, body: {temperature: 0}});
});

test('ends an agent that never answers after eight steps', async () => {
  const server = await modelServer((_, index) => ({calls: [{name: 'terminal', args: {command: `echo ${index}`}}]}));
  const {stdout} = await evaluate(sandbox(), ['move-file', '--url', server.url, '--model', 'any']);
  expect(stdout).toMatch(/move-file\W+FAIL 8/);
  expect(server.requests).toHaveLength(8);
});

test('gives no score when the server refuses the requests', async () => {
  const server = await modelServer(() => ({status: 401, body: {error: {message: 'wrong key'}}}));
  const result = await evaluate(sandbox(), ['move-file', '--url', server.url, '--model', 'any']);
  expect(result).toMatchObject({code: 1, stdout: '', stderr: expect.stringContaining('wrong key')});
});

test('names an unknown task, and lists the known ones', async () => {
  const result = await evaluate(sandbox(), ['nope']);
  expect(result).toMatchObject({code: 2, stderr: expect.stringMatching(/no task "nope".*edit-crlf/s)});
});
