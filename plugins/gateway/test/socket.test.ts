import {once} from 'node:events';
import {join} from 'node:path';
import fc from 'fast-check';
import {expect, test, vi} from 'vitest';
import {sandbox} from '../../../test/support/sandbox.ts';
import chat from '../../chat/src/register.ts';
import delegation from '../../delegation/src/register.ts';
import {overSockets} from './support.ts';

test('only the master key opens the socket', async () => {
  let limited;
  const minter = ({api}) =>
    api.registerRoutes({
      name: 'minter',
      mount(http) {
        limited = http.mintToken({}, 60);
      },
    });
  const {connect} = await overSockets(sandbox(), {minter});
  await expect(connect('wrong')).rejects.toThrow('401');
  await expect(connect(limited)).rejects.toThrow('403');
  expect((await (await connect()).event('gateway.ready')).payload.profile).toBe('default');
});

test('a connection has its own sessions, children and questions, and they close with it', async () => {
  const box = sandbox();
  await box.model([
    {calls: [{name: 'delegate_task', args: {goal: 'Write a file'}}]},
    {calls: [{name: 'write_file', args: {path: '../outside.txt', content: 'x'}}]},
  ]);
  const {api, connect} = await overSockets(box, {delegation});
  const [ada, bob] = [await connect(), await connect()];
  const {session_id} = await ada.call('session.create', {title: 'Private', permissions: 'ask'});
  await ada.call('prompt.submit', {session_id, text: 'Delegate'});
  const first = await ada.asked('approval');
  if (first.params.name === 'delegate_task') ada.send({id: first.id, result: {choice: 'once'}});
  const question = await ada.until(({method, params}) => method === 'approval' && params.name === 'write_file');
  const child = (await ada.event('tool.start', {parent_session_id: session_id})).session_id;

  bob.send({id: question.id, result: {choice: 'once'}});
  expect((await bob.attempt('question.answer', {question_id: question.id, answer: 'once'})).error.code).toBe(-32601);
  for (const [method, params] of [
    ['session.interrupt', {session_id}],
    ['session.status', {session_id: child}],
    ['session.create', {parent_session_id: session_id}],
    ['session.history', {session_id: 'Private'}],
    ['session.resume', {session_id: 'Private'}],
    ['session.title', {session_id: 'Private', title: 'Mine'}],
  ]) {
    expect((await bob.attempt(method, params)).error.data.code, method).toBe('session_in_use');
  }
  expect(await bob.call('session.list')).toEqual({sessions: []});
  expect(await bob.call('session.search', {query: 'Delegate'})).toEqual({hits: []});
  expect((await ada.call('session.list')).sessions).toContainEqual(expect.objectContaining({id: session_id}));
  expect(bob.events().map(({type}) => type)).toEqual(['gateway.ready']);
  const made = await ada.call('session.create', {parent_session_id: session_id});

  ada.socket.terminate();
  await vi.waitFor(
    () => expect([session_id, child, made.session_id].filter((id) => api.session(id))).toEqual([]),
    10_000,
  );
  expect(box.exists('../outside.txt')).toBe(false);
  expect((await bob.call('session.resume', {session_id})).messages[0]).toEqual({role: 'user', text: 'Delegate'});
});

test('each kind of question is a request, which an interrupt withdraws and a bad reply dismisses', async () => {
  const box = sandbox();
  await box.model([]);
  const asker = ({api}) =>
    api.registerSlashCommand({
      name: 'ask',
      description: 'Ask',
      category: 'Info',
      run: async (json, {session}) => `got ${await session.ask(JSON.parse(json))}`,
    });
  const rpc = await (await overSockets(box, {asker})).connect();
  const {session_id} = await rpc.call('session.create');
  async function ask(question, reply) {
    rpc.received.length = 0;
    const result = rpc.call('slash.exec', {session_id, command: `ask ${JSON.stringify(question)}`});
    const {id} = await rpc.asked(question.kind);
    if (reply) rpc.send({id, ...reply});
    else await rpc.call('session.interrupt', {session_id});
    expect((await rpc.event('question.closed')).payload).toEqual({question_id: id});
    return (await result).output;
  }
  const pick = {kind: 'pick', title: 'Which?', choices: [{value: 'a', label: 'A'}]};
  expect(await ask({kind: 'clarify', question: 'Why?'}, {result: {answer: 'So'}})).toBe('got So');
  expect(await ask({kind: 'secret', prompt: 'Key'}, {result: {value: 'k'}})).toBe('got k');
  expect(await ask({kind: 'confirm', message: 'Sure?'}, {result: {choice: 'yes'}})).toBe('got yes');
  expect(await ask(pick, {result: {choice: 'a'}})).toBe('got a');
  expect(await ask(pick)).toBe('got undefined');
  expect(await ask(pick, {error: {code: -32601, message: 'No such method'}})).toBe('got undefined');
  expect(await ask(pick, {result: {choice: 'z'}})).toBe('got undefined');
  expect((await rpc.event('error')).payload.code).toBe('invalid_answer');
});

test('slash commands follow their surfaces and config gates, and config keeps secrets masked', async () => {
  const box = sandbox();
  await box.model(['Planned']);
  const gated = ({api}) =>
    api.registerSlashCommand({
      name: 'gated',
      description: 'Gated',
      category: 'Info',
      surfaces: ['cli'],
      configGate: 'display.gated',
      run: (args, {surface}) => `${surface} ${args}`,
    });
  const {api, connect} = await overSockets(box, {chat, gated});
  const rpc = await connect();
  const {session_id} = await rpc.call('session.create');
  const {canon} = await rpc.call('commands.catalog', {surface: 'cli', client: {local: true}});
  expect([canon['/reset'], canon['/yolo'], canon['/gated']]).toEqual(['/new', undefined, undefined]);
  const dispatch = {session_id, name: 'gated', arg: 'x', surface: 'cli', client: {local: true}};
  expect((await rpc.attempt('command.dispatch', dispatch)).error.data.code).toBe('unknown_command');
  await rpc.call('config.set', {key: 'display.gated', value: true});
  expect(await rpc.call('command.dispatch', dispatch)).toMatchObject({type: 'exec', output: 'gateway x'});

  await rpc.call('config.set', {key: 'OTHER_API_KEY', value: 'fake-other-key'});
  expect(box.read(join(box.home, '.env'))).toContain('fake-other-key');
  expect((await rpc.call('config.get', {key: 'model'})).value.default).toBe('test-model');
  await rpc.call('config.get', {key: 'OTHER_API_KEY'});
  expect(JSON.stringify(rpc.received)).not.toMatch(/fake-(test|other)-key/);
  expect((await rpc.attempt('config.set', {key: 'terminal.timeout', value: 'soon'})).error.message).toContain('soon');
  const unknown = {key: 'agent.disabled_toolsets', value: 'shell'};
  expect((await rpc.attempt('config.set', unknown)).error.message).toContain('no toolset');
  expect((await rpc.attempt('config.set', {key: 'mine', value: 1})).error.message).toContain('not a known setting');
  await rpc.call('config.set', {key: 'mine', value: 1, force: true});

  const plan = {session_id, name: 'plan', arg: 'Think'};
  expect(await rpc.call('command.dispatch', plan)).toMatchObject({type: 'send', message: 'Think'});
  const {request_id} = await rpc.call('slash.exec', {session_id, command: '/plan Think'});
  expect((await rpc.event('message.complete', {request_id})).payload.text).toBe('Planned');
  const copy = await rpc.call('session.branch', {session_id, name: 'Copy'});
  expect(await rpc.call('session.history', {session_id: copy.session_id})).toMatchObject({count: 2});
  const next = await rpc.call('slash.exec', {session_id, command: '/new'});
  expect(await rpc.call('session.status', {session_id: next.session_id})).toMatchObject({source: 'gateway'});
  expect(api.session(session_id)).toBeUndefined();
});

const methods = ({api}) => {
  api.registerMethod('echo', (params) => params);
  api.registerMethod('big', () => 'x'.repeat(1e6));
  api.registerMethod('broken', () => JSON.parse('{'));
};

test("the commands that every client needs are there without the chat plugin, and the terminal's are not", async () => {
  const box = sandbox();
  await box.model(['Hello.']);
  const rpc = await (await overSockets(box, {})).connect();
  const {session_id} = await rpc.call('session.create');
  const {canon} = await rpc.call('commands.catalog');
  expect(Object.keys(canon)).toEqual(expect.arrayContaining(['/new', '/undo', '/status', '/stop', '/help']));
  expect([canon['/clear'], canon['/save']]).toEqual([undefined, undefined]);
  const run = async (name) => (await rpc.call('command.dispatch', {session_id, name})).output;
  expect(await run('status')).toContain('test-model');
  expect(await run('undo')).toContain('Nothing has been said');
  expect(await run('stop')).toBe('The agent is not working.');
  expect(await run('new')).toBe('Started a new session.');
});

test('batches, notifications and errors are as JSON-RPC defines them', async () => {
  const rpc = await (await overSockets(sandbox(), {methods})).connect();
  await rpc.event('gateway.ready');
  const message = (fields) => ({jsonrpc: '2.0', ...fields});
  async function replyTo(sent) {
    rpc.received.length = 0;
    rpc.write(typeof sent === 'string' ? sent : JSON.stringify(sent));
    return rpc.until(Boolean);
  }
  expect(await replyTo('{"a"')).toMatchObject({id: null, error: {code: -32700}});
  expect(await replyTo([])).toMatchObject({id: null, error: {code: -32600}});
  rpc.write(JSON.stringify([message({method: 'echo'}), message({method: 'missing'})]));
  const replies = await replyTo([
    message({id: 'a', method: 'echo', params: [1]}),
    message({method: 'echo'}),
    7,
    {id: 1, method: 'echo'},
    message({id: 2, method: 'constructor'}),
    message({id: 3, method: 'prompt.submit', params: {text: 5}}),
    message({id: 4, method: 'broken'}),
    message({id: null, method: 'session.status', params: {session_id: 'none'}}),
  ]);
  expect(replies.map(({id, result, error}) => [id, result ?? error.code])).toEqual([
    ['a', [1]],
    [null, -32600],
    [1, -32600],
    [2, -32601],
    [3, -32602],
    [4, -32603],
    [null, -32000],
  ]);
});

test('malformed input gets an error that is not an internal one, and the connection goes on', async () => {
  const box = sandbox();
  await box.model(() => 'Fine');
  const rpc = await (await overSockets(box, {methods})).connect();
  const {session_id} = await rpc.call('session.create');
  const names = 'create resume branch history title steer interrupt usage list search find delete configure'.split(' ');
  const others = ['prompt.submit', 'slash.exec', 'command.dispatch', 'commands.catalog', 'config.get'];
  const method = fc.constantFrom(...names.map((name) => `session.${name}`), ...others);
  const field = fc.constantFrom(...'text title name arg command key limit query reference permissions'.split(' '));
  const params = fc.oneof(
    fc.jsonValue(),
    fc.dictionary(field, fc.jsonValue({maxDepth: 1})).map((fields) => ({session_id, ...fields})),
  );
  const noise = fc.oneof(fc.string({unit: 'binary'}), fc.json());
  await fc.assert(
    fc.asyncProperty(noise, method, params, async (text, name, given) => {
      rpc.received.length = 0;
      rpc.write(text);
      const reply = await rpc.attempt(name, given);
      expect('result' in reply).not.toBe('error' in reply);
      expect(reply.error?.code, reply.error?.message).not.toBe(-32603);
      const refusal = await rpc.until((message) => [message].flat()[0].id === null);
      for (const {error} of [refusal].flat()) expect([-32700, -32600]).toContain(error.code);
    }),
    {seed: 8, numRuns: 200},
  );
});

test('a reader that keeps up gets any amount, and one that stalls is dropped with its sessions', async () => {
  const box = sandbox();
  await box.model([]);
  const {api, connect} = await overSockets(box, {methods});
  const rpc = await connect();
  const {session_id} = await rpc.call('session.create');
  for (let count = 0; count < 20; count++) expect(await rpc.call('big')).toHaveLength(1e6);
  rpc.socket.pause();
  for (let id = 100; id < 160; id++) rpc.send({id, method: 'big'});
  await vi.waitFor(() => expect(api.session(session_id)).toBeUndefined(), 10_000);
  rpc.socket.resume();
  await once(rpc.socket, 'close');
});

test('a command that is interrupted starts no run, and its answer promises none', async () => {
  const box = sandbox();
  const model = await box.model(['Done']);
  const asker = ({api}) =>
    api.registerSlashCommand({
      name: 'go',
      description: 'Go',
      category: 'Info',
      run: async (_, {session}) => ({prompt: `Go ${await session.ask({kind: 'clarify', question: 'Where?'})}`}),
    });
  const rpc = await (await overSockets(box, {asker})).connect();
  const {session_id} = await rpc.call('session.create');
  const stopped = rpc.call('slash.exec', {session_id, command: '/go'});
  await rpc.asked('clarify');
  await rpc.call('session.interrupt', {session_id});
  expect(await stopped).toEqual({output: '', session_id});

  rpc.received.length = 0;
  const started = rpc.call('slash.exec', {session_id, command: '/go'});
  rpc.send({id: (await rpc.asked('clarify')).id, result: {answer: 'north'}});
  await rpc.event('message.complete', {request_id: (await started).request_id});
  expect(model.requests.map(({body}) => body.messages.at(-1).content)).toEqual(['Go north']);
});

test('an open session does not run under a misspelt guard that a plugin has reloaded', async () => {
  const box = sandbox();
  const model = await box.model(() => 'Done', {config: {approvals: {deny: ['rm *']}}});
  const {api, connect} = await overSockets(box);
  const rpc = await connect();
  const {session_id} = await rpc.call('session.create');
  async function statusOfRun() {
    const {request_id} = await rpc.call('prompt.submit', {session_id, text: 'Go'});
    return (await rpc.event('message.complete', {request_id})).payload.status;
  }
  const path = join(box.home, 'config.yaml');
  box.write(path, box.read(path).replace('deny', 'denny'));
  expect(await statusOfRun()).toBe('complete');
  api.profile.reload();
  expect(await statusOfRun()).toBe('error');
  expect(model.requests).toHaveLength(1);
});
