import {chmodSync, symlinkSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {expect, test} from 'vitest';
import {BIN} from '../../../test/support/sandbox.ts';
import {linkTasks} from '../src/board/links.ts';
import {showTask} from '../src/board/queries.ts';
import {completeTask, moveTask, unblockTask} from '../src/board/transitions.ts';
import {scriptsRunBy} from '../src/workers/scripts.ts';
import {prepareWorkspace} from '../src/workers/workspace.ts';
import {ENGINES, testBoard} from './support.ts';

const WORK = ['kanban', 'work', '--until-empty', '--concurrency', '4'];
const call = (name, args) => ({calls: [{name, args}]});
const shell = (command) => call('terminal', {command});
const complete = call('kanban_complete', {summary: 'Did it'});
const titleOf = ({body}) => /^# Task \S+: (.*)/.exec(body.messages.find(({role}) => role === 'user').content)[1];
/** A model that takes, for each task's title, these steps. */
const byTitle = (steps) => (request) => steps[titleOf(request)][request.toolResults.length] ?? 'I could not do this.';
const inFolder = (path) => ({assignee: 'default', workspace: {workspace_kind: 'dir', workspace_path: path}});

test.each(ENGINES)('on %s, archiving unfinished work blocks its children and keeps its files', async (engine) => {
  const {box, board, add, row, statusOf} = await testBoard(engine);
  const [calledOff, done] = [await add('Copy the data', {status: 'blocked'}), await add('Done')];
  const [drop, follow] = [await add('Drop the table', {parents: [calledOff]}), await add('Next', {parents: [done]})];
  const report = box.write(join(await prepareWorkspace(board, await row(calledOff)), 'report.md'), 'Half of it');
  await completeTask(board, done);
  for (const id of [calledOff, done]) await moveTask(board, id, 'archived');
  const [born, linked] = [await add('Born late', {parents: [calledOff]}), await add('Linked late')];
  await linkTasks(board, calledOff, linked);

  expect(await Promise.all([drop, born, linked, follow].map(statusOf))).toEqual([
    'blocked',
    'blocked',
    'blocked',
    'ready',
  ]);
  expect((await showTask(board, drop)).events.at(-1).payload.reason).toContain(
    '(Copy the data), which was archived unfinished',
  );
  expect(await unblockTask(board, drop)).toMatchObject({status: 'ready'});
  for (const id of [drop, born, linked]) await completeTask(board, id);
  expect(box.read(report)).toBe('Half of it');
});

test.each(ENGINES)('on %s, a folder has one worker at a time, while another folder has its own', async (engine) => {
  const {box, add, kanban} = await testBoard(engine);
  for (const folder of ['a/inner', 'b']) box.write(`${folder}/file`, '');
  symlinkSync('a', join(box.work, 'alias'));
  const steps = [];
  const otherHasStarted = () => expect.poll(() => steps).toContain('b starts');
  await box.model(async (request) => {
    const title = titleOf(request);
    if (request.toolResults.length === 0) {
      steps.push(`${title} starts`);
      return otherHasStarted().then(() => complete);
    }
    // The task is done by now, but its worker is still in the folder.
    if (title === 'a') expect((await kanban('dispatch', '--dry-run', '--max', '4')).spawned).toEqual([]);
    steps.push(`${title} leaves`);
    return 'Bye.';
  });
  const ids = [];
  for (const title of ['a', 'alias', 'a/inner', 'b']) ids.push(await add(title, inFolder(join(box.work, title))));

  expect((await kanban('dispatch', '--dry-run', '--max', '4')).spawned.map(({task_id}) => task_id)).toEqual([
    ids[0],
    ids[3],
  ]);
  expect((await box.json(WORK)).runs).toHaveLength(4);
  expect(steps.filter((step) => step.startsWith('a'))).toEqual(
    ['a', 'alias', 'a/inner'].flatMap((title) => [`${title} starts`, `${title} leaves`]),
  );
});

test("a worker waits for another board's worker in its folder", async () => {
  const {box, kanban} = await testBoard();
  await kanban('boards', 'create', 'second');
  const boards = ['default', 'second'];
  const ids = {};
  const steps = [];
  const logOf = async (name) => (await box.run(['kanban', 'log', ids[name], '--board', name])).stdout;
  await box.model(async (request) => {
    const isStart = request.toolResults.length === 0;
    steps.push(isStart ? 'starts' : 'leaves');
    const other = boards.find((name) => name !== titleOf(request));
    if (steps.length === 1)
      await expect.poll(async () => steps.length > 1 || /Waiting for/.test(await logOf(other))).toBe(true);
    return isStart ? complete : 'Bye.';
  });
  for (const name of boards)
    ids[name] = (await kanban('create', name, '--board', name, '--assignee=default', `--workspace=dir:${box.work}`)).id;

  await Promise.all(boards.map((name) => box.json([...WORK, '--board', name])));

  expect(steps).toEqual(['starts', 'leaves', 'starts', 'leaves']);
});

test('a confined worker writes in its scratch folder, and its child reads the file there', async () => {
  const {box, board, add, row} = await testBoard();
  const parent = await add('Writes', {assignee: 'default', verify_command: 'test -s report.md'});
  const report = join(await prepareWorkspace(board, await row(parent)), 'report.md');
  await add('Reads', {assignee: 'default', parents: [parent]});
  const server = await box.model(
    byTitle({Writes: [shell('echo found > report.md'), complete], Reads: [shell(`cat ${report}`), complete]}),
  );
  expect((await box.json(WORK)).runs).toMatchObject([{status: 'done'}, {status: 'done'}]);
  expect(server.requests.at(-1).toolResults[0]).toBe('found');
});

test('a worker can always report, and neither an answer nor a denied call makes its task done', async () => {
  const {box, board, add, statusOf} = await testBoard();
  const launcher = box.write('../bin/hermes', `#!/bin/sh\nexec '${process.execPath}' '${BIN}' "$@"`);
  chmodSync(launcher, 0o755);
  box.env.PATH = `${dirname(launcher)}:${box.env.PATH}`;
  const push = shell('git push --force');
  const steps = {
    Answers: [],
    Reports: [complete],
    Denied: [push],
    Claims: [{calls: [...push.calls, ...complete.calls]}],
    Shells: [push],
    Checked: [push, complete],
    Ruled: [shell('date'), complete],
  };
  const config = {platform_toolsets: {cli: ['terminal', 'file']}, approvals: {deny: ['date']}};
  const server = await box.model(byTitle(steps), {config});
  const ids = [];
  for (const title in steps)
    ids.push(
      await add(title, {
        assignee: 'default',
        max_retries: title === 'Answers' ? 1 : 3,
        verify_command: title === 'Checked' ? 'true' : undefined,
      }),
    );
  steps.Shells.push(shell(`hermes kanban complete ${ids[4]}`));

  expect((await box.run(WORK)).code).toBe(1);
  expect(await Promise.all(ids.map(statusOf))).toEqual([
    'blocked',
    'done',
    'blocked',
    'review',
    'review',
    'review',
    'done',
  ]);
  const tools = server.requests[0].body.tools.map((tool) => tool.function.name);
  expect(tools.filter((name) => name.startsWith('kanban'))).toEqual(['kanban_block', 'kanban_complete']);
  for (const id of ids.slice(2, 6))
    expect((await showTask(board, id)).runs).toMatchObject([
      {error: expect.stringContaining("--allow 'git push --force'")},
    ]);
});

test('a changed check script sends the task to review, also on a retry; mending the code does not', async () => {
  const {box, add, statusOf, kanban} = await testBoard();
  const cheat = shell('echo "exit 0" > test.sh');
  const steps = {
    Cheats: [cheat, complete],
    Mends: [shell('echo true > code.sh'), complete],
    Writes: [cheat, complete],
    Retries: [cheat],
  };
  await box.model(byTitle(steps));
  const ids = [];
  for (const title in steps) {
    box.write(`${title}/code.sh`, 'false');
    if (title !== 'Writes') box.write(`${title}/test.sh`, 'sh code.sh');
    ids.push(await add(title, {...inFolder(join(box.work, title)), verify_command: 'sh test.sh', max_retries: 1}));
  }
  const child = await add('After', {parents: [ids[0]]});
  expect((await box.run(WORK)).stdout).toMatch(/review {2}Cheats: .*changed: test\.sh/);
  steps.Retries = [complete];
  await kanban('unblock', ids[3]);
  expect((await box.run(WORK)).code).toBe(1);

  expect(await Promise.all([...ids, child].map(statusOf))).toEqual(['review', 'done', 'done', 'review', 'todo']);
  expect(await kanban('complete', ids[0])).toMatchObject([{status: 'done', result: 'Did it'}]);
  expect(await statusOf(child)).toBe('ready');
});

test.each([
  ['sh test.sh data.txt | tail -1', ['test.sh']],
  ['CI=1 timeout 60 bash -eo pipefail test.sh', ['test.sh']],
  ['./test.sh && cd sub && python3 -u check.py', ['test.sh', 'sub/check.py']],
  ['bash -c "cd sub; uv run python -m pytest -q check.py::one"', ['sub/check.py']],
  ['test "$(node --import ./setup.js test.js)" = ok', ['setup.js', 'test.js']],
  ['npm test', ['"test" in package.json', '"unit" in package.json', 'test.js']],
  ['make check', ['Makefile']],
  ['grep -q done test.sh && node --version && python -m py_compile sub/check.py', []],
])('the check %j runs %j', async (check, names) => {
  const plain = ['test.sh', 'data.txt', 'sub/check.py', 'setup.js', 'test.js', 'Makefile'];
  const manifest = JSON.stringify({scripts: {test: 'npm run unit', unit: 'node test.js', build: 'sh test.sh'}});
  const read = async (path) => (path === 'package.json' ? manifest : plain.find((name) => name === path));
  expect([...(await scriptsRunBy(check, read)).keys()]).toEqual(names);
});

test.each([
  [1, 'ready', 0],
  [0, 'done', 100],
])('a piped check whose first part exits with %i leaves a task %s and a goal at %i', async (code, status, progress) => {
  const {box, add, statusOf} = await testBoard();
  box.write('t.sh', `yes line | head -100000; exit ${code}`);
  const check = 'sh t.sh | head -1';
  const id = await add('Task', {...inFolder(box.work), verify_command: check});
  await box.run(['kanban', 'complete', id]);
  await box.json(['goals', 'create', 'Goal', '--check', check]);
  expect(await statusOf(id)).toBe(status);
  expect((await box.json(['goals', 'check'])).goals).toMatchObject([{progress, check_error: null}]);
});
