import {mkdirSync} from 'node:fs';
import {join} from 'node:path';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import {describe, expect, test} from 'vitest';
import {jsonLines, sandbox} from '../support/sandbox.ts';

const terminal = (command) => ({name: 'terminal', args: {command}});
const prompts = ({body}) => body.messages.filter(({role}) => role === 'user').map(({content}) => content);

test('a session is resumed by id, by title, as the latest, and with -c', async () => {
  const box = sandbox();
  const server = await box.model(() => 'ok');
  const id = (await box.run(['chat', '-Q', '-q', 'one'])).stderr.match(/session_id: (\S+)/)[1];
  await box.run(['sessions', 'rename', id, 'My work']);
  await box.run(['-z', 'another session']);

  await box.run(['-r', id, '-z', 'two']);
  await box.run(['--resume', 'my work', '-z', 'three']);
  await box.run(['-z', 'four', '-r', 'latest']);
  await box.run(['-c', '-z', 'five']);
  await box.run(['-c', 'My work', '-z', 'six']);

  expect(prompts(server.requests.at(-1))).toEqual(['one', 'two', 'three', 'four', 'five', 'six']);
  expect(await box.run(['-r', 'nothing', '-z', 'hi'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('nothing'),
  });
});

test('a resumed session keeps the model and toolsets chosen for it, and its folder, but not its permissions', async () => {
  const box = sandbox();
  const elsewhere = join(box.folder, 'elsewhere');
  mkdirSync(elsewhere);
  box.write('build/a', '');
  const server = await box.model([
    'ok',
    {calls: [terminal('pwd'), terminal('rm -r build')]},
    'ok',
    {calls: [terminal('pwd')]},
    'ok',
  ]);
  await box.run(['-z', 'one', '-m', 'special', '-t', 'terminal', '--yolo']);

  const [{id}] = (await box.json(['sessions', 'list'])).sessions;
  const {stderr} = await box.run(['-r', id, '-z', 'two'], {
    cwd: elsewhere,
  });
  expect(stderr).toContain(`This session works in ${box.work}`);
  expect(server.requests[2].body.model).toBe('special');
  expect(server.requests[2].body.tools).toEqual(server.requests[0].body.tools);
  expect(server.requests[2].toolResults).toEqual([
    expect.stringContaining(box.work),
    expect.stringContaining('Denied'),
  ]);

  await box.run(['-r', id, '-z', 'three', '--in', '.'], {cwd: elsewhere});
  expect(server.requests[4].toolResults[2]).toContain(elsewhere);
  expect(server.requests[4].body.messages[0].content).toContain(elsewhere);
});

test('a session in use is refused to a second process', async () => {
  const box = sandbox();
  const server = await box.model([{text: 'thinking', stopAfter: 1, ending: 'hang'}]);
  box.start(['-z', 'one']);
  await expect.poll(() => server.requests.length).toBe(1);

  const {code, stderr} = await box.run(['-c', '-z', 'two']);
  expect(code).not.toBe(0);
  expect(stderr).toMatch(/in use/);
  expect(server.requests).toHaveLength(1);
});

describe.each(['openai', 'anthropic'])('%s format', (format) => {
  test.each(['SIGINT', 'SIGTERM', 'SIGKILL'])('after %s in a tool, each call has a true result', async (signal) => {
    const box = sandbox();
    const slow = terminal('echo run >> started; while [ -e started ] && [ ! -e stop ]; do sleep 0.1; done');
    const server = await box.model([{calls: [slow, terminal('touch second')]}, 'going on'], {format});
    const {child, done} = box.start(['-z', 'go']);
    await expect.poll(() => box.exists('started')).toBe(true);
    child.kill(signal);
    expect((await done).code).toBe(signal === 'SIGKILL' ? null : 130);
    box.write('stop', '');

    expect(await box.run(['-c', '-z', 'go on'])).toMatchObject({code: 0, stdout: 'going on\n'});
    expect(server.requests[1].toolResults).toEqual([
      expect.stringMatching(/interrupted and may have had effects/),
      expect.stringMatching(/not started/),
    ]);
    expect(box.read('started')).toBe('run\n');
    expect(box.exists('second')).toBe(false);
  });

  test.each([
    ['reasoning leaves no empty turn', {reasoning: 'pondering'}, 'reasoning.delta', []],
    ['an answer keeps what was shown', {text: 'So far'}, 'message.delta', [expect.stringContaining('So far')]],
  ])('an interrupt during %s', async (_, reply, awaited, kept) => {
    const box = sandbox();
    const server = await box.model([{...reply, stopAfter: format === 'openai' ? 1 : 3, ending: 'hang'}, 'hello'], {
      format,
    });
    const {child, output, done} = box.start(['-z', 'go', '--json']);
    await expect.poll(() => output.stdout).toContain(awaited);
    child.kill('SIGINT');
    const {code, stdout} = await done;
    expect(code).toBe(130);
    expect(jsonLines(stdout).at(-1).data).toMatchObject({ok: false, status: 'interrupted'});

    expect(await box.run(['-c', '-z', 'hi'])).toMatchObject({code: 0, stdout: 'hello\n'});
    const replies = server.requests[1].body.messages.filter(({role}) => role === 'assistant');
    expect(replies.map((message) => JSON.stringify(message))).toEqual(kept);
  });
});

test('killed at random moments, a session always resumes with valid history and runs no call twice', async () => {
  const box = sandbox();
  let finishing = false;
  let onRequest = () => {};
  const server = await box.model((_, index) => {
    onRequest();
    return finishing ? 'done' : {calls: [terminal(`echo ${index}a >> log`), terminal(`echo ${index}b >> log`)]};
  });

  const delays = fc.sample(fc.integer({min: 0, max: 80}), {seed: 7, numRuns: 15});
  for (const [round, delay] of delays.entries()) {
    const {child, done} = box.start([...(round > 0 ? ['-c'] : []), '-z', `round ${round}`]);
    // Every other round first completes a step, so that tools run however slow the machine is.
    const first = server.requests.length + 1 + (round % 2);
    onRequest = () => server.requests.length === first && setTimeout(() => child.kill('SIGKILL'), delay);
    // The server refuses an invalid history, which would end the run before the kill does.
    expect(await done).toMatchObject({signal: 'SIGKILL'});
  }
  finishing = true;
  expect(await box.run(['-c', '-z', 'finish'])).toMatchObject({code: 0, stdout: 'done\n'});

  const last = server.requests.at(-1);
  const ran = box.read('log').trim().split('\n');
  expect(new Set(ran).size).toBe(ran.length);
  expect(prompts(last).join(' ').match(/round/g)).toHaveLength(delays.length);
  const calls = last.body.messages.flatMap((message) => message.tool_calls ?? []);
  const admitted = calls.filter((_, index) => !last.toolResults[index].includes('not started'));
  expect(admitted.map((call) => call.function.arguments.match(/echo (\w+)/)[1])).toEqual(expect.arrayContaining(ran));
  const database = new Database(join(box.home, 'sessions.db'));
  expect(database.pragma('integrity_check', {simple: true})).toBe('ok');
  database.close();
});

test('-c passes over work that ran by itself, and a preview holds the prompt alone', async () => {
  const box = sandbox();
  const server = await box.model(() => 'ok');
  await box.run(['-z', 'mine'], {input: 'piped text'});
  await box.run(['-z', "a worker's", '--source', 'kanban']);
  await box.run(['-c', '-z', 'again']);
  expect(prompts(server.requests[2])).toEqual([expect.stringMatching(/^mine/), 'again']);
  expect((await box.run(['sessions', 'list'])).stdout).toMatch(/ mine\n/);
});
