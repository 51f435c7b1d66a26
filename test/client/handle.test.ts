import {expect, test} from 'vitest';
import {startRuntime} from '../support/runtime.ts';
import {sandbox} from '../support/sandbox.ts';

const HANG = {text: 'Hm', stopAfter: 2, ending: 'hang'};
const call = (name, args = {}) => ({calls: [{name, args}]});
const tool = (name, run) => ({name, description: name, parameters: {type: 'object'}, readOnly: true, run});
const lastWords = ({body}) => body.messages.at(-1).content;

function commands({api}) {
  const add = (name, run) => api.registerSlashCommand({name, description: name, category: 'Test', run});
  add('move', async (args, {session}) => {
    const next = await api.handle(session.session_id).sibling();
    return {session_id: next.id, text: 'Moved.', prompt: args || undefined};
  });
  api.registerTool({
    ...tool('hand_on', async (_, {session}) => {
      const child = await api.handle(session.session_id).child();
      return (await child.prompt('Help').finally(() => child.close())).message;
    }),
    toolset: 'file',
  });
}

async function setUp(script, options = {}) {
  const box = sandbox();
  const server = await box.model(script);
  const {runtime, events} = await startRuntime(box, {commands});
  const api = runtime.apiFor('test');
  return {box, server, runtime, events, api, client: api.connect({source: 'test', ...options})};
}

test('a client hears its sessions and their children once, from the first event, and no others', async () => {
  const heard = [];
  const {client, api} = await setUp([call('hand_on'), 'From the child', 'Done', 'Not for them'], {
    onEvent: (event, session) => heard.push({...event, top: session.id}),
  });
  const session = await client.session();
  await session.prompt('Go');
  const other = await api.connect({source: 'other'}).session();
  await other.prompt('Hi');

  expect(heard[0]).toMatchObject({type: 'session.info', session_id: session.id});
  expect(heard.filter(({type}) => type === 'run.complete')).toMatchObject([
    {parent_session_id: session.id, top: session.id, response: {message: 'From the child'}},
    {session_id: session.id, response: {message: 'Done'}},
  ]);
  expect([client.isForeign(other.id), client.isForeign(session.id)]).toEqual([true, false]);
  await expect(client.session({resume: other.id})).rejects.toMatchObject({code: 'session_in_use'});
  expect(await client.session({resume: session.id})).toBe(session);
});

test.each([
  ['no callback', undefined, 'unanswered'],
  ['a dismissal', () => null, 'unanswered'],
  ['a callback that throws', () => Promise.reject(new Error('No screen')), 'unanswered'],
  ['an answer that is no choice', () => 'perhaps', 'unanswered'],
  ['a no', () => 'deny', 'declined'],
  ['a yes', () => 'once', undefined],
])('an approval meets %s', async (_, ask, cause) => {
  const {client, box} = await setUp([call('write_file', {path: 'a.txt', content: 'a'}), 'Done'], {ask});
  const {denied} = await (await client.session({permissions: 'ask'})).prompt('Go');
  expect([denied[0]?.cause, box.exists('a.txt')]).toEqual([cause, cause === undefined]);
});

test('a signal interrupts the run and closes its question, and one that has fired starts nothing', async () => {
  const stop = new AbortController();
  let closed: AbortSignal;
  const {client, server} = await setUp([call('write_file', {path: 'a.txt', content: 'a'})], {
    ask(_, signal) {
      closed = signal;
      stop.abort();
      return new Promise(() => {});
    },
  });
  const session = await client.session({permissions: 'ask'});
  for (const text of ['Go', 'Again']) {
    expect(await session.prompt(text, {signal: stop.signal})).toMatchObject({ok: false, status: 'interrupted'});
  }
  expect([closed.aborted, server.requests.length]).toEqual([true, 1]);
});

test('a busy session refuses, steers or queues', async () => {
  let release: (text: string) => void;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const {client, server} = await setUp(async (request, index) => (index ? `Re: ${lastWords(request)}` : held));
  const session = await client.session();
  const first = session.prompt('one');
  await expect(session.prompt('no')).rejects.toMatchObject({code: 'session_busy'});
  await expect.poll(() => server.requests.length).toBe(1);
  const steered = session.prompt('also', {whenBusy: 'steer'});
  const queued = ['two', 'three'].map((text) => session.prompt(text, {whenBusy: 'queue'}));
  release('First');
  const responses = await Promise.all([first, steered, ...queued]);
  expect(responses.map(({message}) => message)).toEqual(['Re: also', 'Re: also', 'Re: two', 'Re: three']);
  expect(session.isBusy).toBe(false);
});

test('an interrupt drops the prompts that wait, and a waiting prompt’s signal spares the run', async () => {
  const {client, server} = await setUp([HANG, 'Later']);
  const session = await client.session();
  const stop = new AbortController();
  const running = session.prompt('one');
  const withdrawn = session.prompt('two', {whenBusy: 'queue', signal: stop.signal});
  const waiting = session.prompt('three', {whenBusy: 'queue'});
  await expect.poll(() => server.requests.length).toBe(1);
  stop.abort();
  expect([(await withdrawn).status, session.state.running]).toEqual(['interrupted', true]);
  await session.interrupt();
  expect([(await running).status, (await waiting).status]).toEqual(['interrupted', 'interrupted']);
  expect((await session.prompt('four')).message).toBe('Later');
});

test('a command moves the handle with its limits, tools, listeners and questions, and its prompt follows', async () => {
  const script = [call('mine'), call('write_file', {path: 'a.txt', content: 'a'}), 'Done'];
  const {client, api, box, server} = await setUp(script, {ask: () => 'once'});
  const tools = [tool('mine', () => 'My result')];
  const session = await client.session({toolsets: ['file'], permissions: 'ask', tools});
  const before = session.state;
  const order = [];
  session.on(({type, session_id}) => type === 'run.complete' && order.push(session_id));

  const outcome = await session.command('/move Go on', {onResult: ({text}) => order.push(text)});
  expect(outcome).toMatchObject({handled: true, response: {ok: true, session_id: session.id}});
  expect(session.state).toEqual({...before, session_id: session.id});
  expect(order).toEqual(['Moved.', session.id]);
  expect([api.session(before.session_id), client.sessions]).toEqual([undefined, [session]]);
  expect([server.requests[1].toolResults, box.read('a.txt')]).toEqual([['My result'], 'a']);
  expect(await session.command('/etc/hosts is wrong')).toEqual({handled: false});
});

test('a session’s tools are its own, and a bad one leaves no session open', async () => {
  const {client} = await setUp([]);
  for (const tools of [[tool('terminal', String)], [tool('a b', String)], [tool('a', String), tool('a', String)]]) {
    await expect(client.session({tools})).rejects.toMatchObject({code: 'invalid_tool'});
  }
  expect([client.sessions, await client.saved.list()]).toEqual([[], []]);
  const session = await client.session({toolsets: ['none'], tools: [tool('mine', String)]});
  expect(session.state.tools).toEqual(['mine']);
  expect((await client.session()).state.tools).not.toContain('mine');
});

test('closing a client ends its runs, its children and a session that is still opening', async () => {
  const {client, api, server} = await setUp([HANG]);
  const session = await client.session();
  const child = await session.child();
  const running = session.prompt('Go');
  await expect.poll(() => server.requests.length).toBe(1);
  const refused = expect(client.session()).rejects.toMatchObject({code: 'client_closed'});
  await client.close();
  await refused;
  expect([(await running).status, api.session(session.id), api.session(child.id)]).toEqual([
    'interrupted',
    undefined,
    undefined,
  ]);
});

test('a listener that throws is one warning, and the run goes on', async () => {
  const {client, runtime, events} = await setUp([call('write_file', {path: 'a.txt', content: 'a'}), 'Done']);
  const fail = (text) => () => {
    throw new Error(text);
  };
  runtime.subscribe(fail('subscriber'));
  const session = await client.session();
  session.on(async () => fail('later')());
  expect(await session.prompt('Go', {onEvent: fail('onEvent')})).toMatchObject({ok: true, message: 'Done'});
  const warnings = events.filter(({code}) => code === 'listener_failed').map(({text}) => text.split(': ')[1]);
  expect(warnings.sort()).toEqual(['later', 'onEvent', 'subscriber']);
});

test.each([false, true])('an undo takes back the words, never the spending (ephemeral: %s)', async (ephemeral) => {
  const {client} = await setUp((_, index) => ({text: 'ok', usage: {input: 100 * (index + 1), output: 10}}));
  let session = await client.session({ephemeral});
  await session.prompt({text: 'one', attachments: [{name: 'a', text: 'Material'}]});
  await session.prompt('two');
  await session.undo();
  if (!ephemeral) {
    await session.close();
    session = await client.session({resume: session.id});
  }
  expect(await session.usage()).toMatchObject({api_calls: 2, tokens: {total_tokens: 320}, context_tokens: 110});
  expect((await session.transcript()).map(({content}) => content)).toEqual(['one', 'ok']);
});
