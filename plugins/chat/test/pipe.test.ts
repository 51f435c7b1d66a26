import {join} from 'node:path';
import {expect, test} from 'vitest';
import {jsonLines, sandbox} from '../../../test/support/sandbox.ts';

const write = {calls: [{name: 'write_file', args: {path: 'a.txt', content: 'hi'}}]};

test('each line is answered as it arrives, in one session, and a failure does not end the pipe', async () => {
  const box = sandbox();
  const server = await box.model(['one', {status: 401}, 'three']);
  const {child, output, done} = box.start(['chat', '--pipe'], {input: '\ufefffirst\r\n\r\n', keepStdinOpen: true});
  await expect.poll(() => output.stdout).toContain('"one"');
  child.stdin.end('second\nthird');
  const {code, stdout, stderr} = await done;

  const responses = jsonLines(stdout);
  const {session_id} = responses[0];
  expect(code).toBe(1);
  expect(responses).toMatchObject([
    {ok: true, status: 'completed', message: 'one', session_id},
    {
      ok: false,
      status: 'failed',
      code: 'authentication',
      error: expect.any(String),
      suggestion: expect.any(String),
      session_id,
    },
    {ok: true, message: 'three', session_id},
  ]);
  expect(new Set(responses.map(({request_id}) => request_id)).size).toBe(3);
  expect(jsonLines(stderr).filter(({type}) => type === 'run.start')).toHaveLength(3);
  expect(server.requests[2].body.messages[1].content).toBe('first');
});

test('it is read-only until a flag says otherwise', async () => {
  const box = sandbox();
  await box.model([write, 'could not', write, 'did']);

  const {code, stdout, stderr} = await box.run(['chat', '--pipe'], {input: 'write it\n'});
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ok: false, code: 'denied', message: 'could not'});
  expect(JSON.parse(stdout).denied).toMatchObject([{tool: 'write_file', remedy: '--permissions default'}]);
  expect(jsonLines(stderr).find(({code}) => code === 'denied').text).toContain('--permissions default');
  expect(box.exists('a.txt')).toBe(false);

  await box.run(['chat', '--pipe', '--permissions', 'default'], {input: 'write it\n'});
  expect(box.read('a.txt')).toBe('hi');
});

test.each([
  [['--permissions', 'read-only'], {}],
  [[], {permissions: 'read-only'}],
])('a refused write is no failure when the user chose read-only: %j %j', async (flags, config) => {
  const box = sandbox();
  await box.model([write, 'could not'], {config});
  const {code, stdout} = await box.run(['chat', '--pipe', ...flags], {input: 'write it\n'});
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ok: true, denied: [{cause: 'read_only'}]});
});

test('with --json, events and results share stdout; UTF-16 input reads the same', async () => {
  const box = sandbox();
  await box.model(({body}) => `re: ${body.messages.at(-1).content}`);
  const {code, stdout, stderr} = await box.run(['chat', '--pipe', '--json'], {
    input: Buffer.from('\ufeff你好\r\nb\r\n', 'utf16le'),
  });

  const lines = jsonLines(stdout);
  expect({code, stderr}).toEqual({code: 0, stderr: ''});
  expect(new Set(lines.map(({type}) => type))).toEqual(new Set(['event', 'result']));
  expect(lines.filter(({type}) => type === 'result').map(({data}) => data.message)).toEqual(['re: 你好', 're: b']);
});

test('when the config breaks meanwhile, its deny rules stay in force', async () => {
  const box = sandbox();
  const touch = {calls: [{name: 'terminal', args: {command: 'touch made'}}]};
  await box.model(['one', touch, 'two'], {config: {approvals: {deny: ['touch *']}}});
  const {child, output, done} = box.start(['chat', '--pipe', '--yolo'], {input: 'first\n', keepStdinOpen: true});
  await expect.poll(() => output.stdout).toContain('"one"');
  box.write(join(box.home, 'config.yaml'), 'x: [1');
  child.stdin.end('second\n');
  const {stdout, stderr} = await done;

  expect(jsonLines(stdout)[1].denied).toMatchObject([{summary: 'touch made', remedy: null}]);
  expect(jsonLines(stderr).filter(({code}) => code === 'config_broken')).toHaveLength(1);
  expect(box.exists('made')).toBe(false);
});

test('an interrupt while it waits for a line exits 130', async () => {
  const box = sandbox();
  await box.model(['one']);
  const {child, output, done} = box.start(['chat', '--pipe'], {input: 'first\n', keepStdinOpen: true});
  await expect.poll(() => output.stdout).toContain('"one"');
  child.kill('SIGINT');
  expect((await done).code).toBe(130);
});
