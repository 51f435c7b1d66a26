import {expect, test} from 'vitest';
import {served} from '../../plugins/api/test/support.ts';
import {overStdio} from '../../plugins/gateway/test/support.ts';
import {sandbox} from '../support/sandbox.ts';
import {flood, nested} from './support.ts';

const list = (length) => `[${'1,'.repeat(length - 1)}1]`;

test('the gateway refuses deep, wide and overlong requests, and goes on', async () => {
  const rpc = overStdio(sandbox());
  const send = (id, extra) => {
    rpc.write(`{"jsonrpc": "2.0", "id": "${id}", "method": "session.list", "params": {"extra": ${extra}}}`);
    return rpc.until((message) => message.id === id);
  };
  expect((await send('deep', nested(200))).error.message).toContain('more than 200 levels');
  expect((await send('wide', list(100_000))).error.message).toContain('more than 100000 values');
  expect((await send('deep enough', nested(199))).result).toEqual({sessions: []});
  expect((await send('wide enough', list(99_999))).result).toEqual({sessions: []});
  const key = `${'a.'.repeat(1e5)}a`;
  expect((await rpc.attempt('config.set', {key, value: '1'})).error.message).toContain('at most 400 characters');
  const {error} = await rpc.attempt('session.create', {toolsets: Array(5000).fill(1)});
  expect([error.code, error.message.length]).toEqual([-32602, 10_000]);
  rpc.write(list(1001));
  expect((await rpc.until(({id}) => id === null)).error.message).toContain('1 to 1000 requests');
});

test('the HTTP API refuses deep and wide bodies, and too many host tools', async () => {
  const {send, call} = await served(['ok']);
  const refusal = async (request, body) => {
    const response = await send(request, body);
    return `${response.status} ${(await response.json()).error.message}`;
  };
  expect(await refusal('POST /run', `{"input": "hi", "extra": ${nested(1e5)}}`)).toMatch(/^400 .*200 levels/);
  expect(await refusal('POST /run', `{"input": "hi", "toolsets": ${list(1e6)}}`)).toMatch(/^400 .*100000 values/);
  const tools = Array.from({length: 65}, (_, index) => ({
    name: `page_${index}`,
    description: 'Reads the page',
    parameters: {type: 'object'},
    access: 'read',
    scope: 'page',
  }));
  expect(await refusal('PUT /tools', {tools})).toMatch(/^400 .*64/);
  expect((await call('PUT /tools', {tools: tools.slice(1)})).tools).toContainEqual(
    expect.objectContaining({name: 'page_64'}),
  );
});

test.each([
  ['acp', '10 MB'],
  ['--pipe', '10 MB'],
  ['voice speak - -o said.wav', '1 MB'],
])('hermes %s stops reading an endless stdin', async (command, amount) => {
  const box = sandbox();
  await box.model([]);
  const {child, done} = box.start(command.split(' '), {keepStdinOpen: true});
  flood(child.stdin, 'x'.repeat(1e5));
  expect(await done).toMatchObject({code: 2, stderr: expect.stringContaining(amount)});
});

test('a request with more faults than a validator can collect is refused as invalid', async () => {
  const {error} = await overStdio(sandbox()).attempt('session.create', {messages: Array(99_000).fill({})});
  expect(error).toMatchObject({code: -32602, message: expect.stringContaining('too many wrong items')});
  const {send} = await served(['ok']);
  const response = await send('POST /run', {input: 'hi', toolsets: Array(99_000).fill([])});
  expect([response.status, (await response.json()).error.message]).toEqual([
    400,
    expect.stringContaining('too many wrong items'),
  ]);
});
