import {join} from 'node:path';
import Sqlite from 'better-sqlite3';
import {expect, test} from 'vitest';
import {startRuntime} from '../support/runtime.ts';
import {sandbox} from '../support/sandbox.ts';

const call = (name, args) => ({calls: [{name, args}]});
const said = ({body}) => body.messages.slice(1).map(({role, content}) => `${role}: ${content ?? ''}`);
const toolNames = ({body}) => body.tools.map((tool) => tool.function.name);

async function setUp(script, register = () => {}, config = {}) {
  const box = sandbox();
  const server = await box.model(script, {config});
  return {box, server, ...(await startRuntime(box, {extra: ({api}) => register(api)}))};
}

test('steering arrives after the results of a step, and keeps a run going that was about to end', async () => {
  const steer = (text, reply) => async () => {
    await chat.request('session.steer', {text});
    return reply;
  };
  const {server, session} = await setUp([
    steer('left', call('terminal', {command: 'echo hi'})),
    steer('right', 'early'),
    'late',
  ]);
  const chat = await session();

  expect(await chat.submit('go')).toMatchObject({message: 'late'});
  expect(said(server.requests[2]).slice(2)).toEqual(['tool: hi', 'user: left', 'assistant: early', 'user: right']);
  expect(await chat.request('session.steer', {text: 'idle'})).toEqual({accepted: false});
});

test('undo returns the attachments, also from a session that stored them only inside the message', async () => {
  const addContext = (api) => api.on('pre_llm_call', () => ({context: 'Added by a plugin'}));
  const {box, server, session, runtime} = await setUp(() => 'ok', addContext);
  const attachments = [
    {name: 'a "b"', text: 'one\n</attachment>'},
    {name: 'c', text: 'two'},
  ];
  const chat = await session();
  await chat.submit('none');
  await chat.request('prompt.submit', {text: 'read', attachments});
  const {undone} = await chat.request('session.undo');
  expect(undone.attachments).toEqual(attachments);

  await chat.request('prompt.submit', {text: 'read', attachments});
  await chat.request('session.close');
  const database = new Sqlite(join(box.home, 'sessions.db'));
  database.exec(`update entries set body = json_remove(body, '$.attachments') where kind = 'prompt'`).close();
  await runtime.request('session.resume', {reference: chat.session_id});
  const earlier = (await chat.request('session.undo')).undone;
  await chat.request('prompt.submit', {text: earlier.text, attachments: earlier.attachments});
  expect(said(server.requests[3])).toEqual(said(server.requests[1]));
  await chat.request('session.undo');
  expect((await chat.request('session.undo')).undone).toMatchObject({text: 'none', attachments: []});
});

test('undo takes back a prompt for good, and a branch goes its own way', async () => {
  const {server, session, runtime} = await setUp(() => 'ok');
  const chat = await session();
  await chat.submit('one');
  await chat.submit('two');

  expect((await chat.request('session.undo')).undone.text).toBe('two');
  const branch = await chat.request('session.branch');
  await runtime.request('prompt.submit', {session_id: branch.session_id, text: 'other'});
  await chat.request('session.close');
  await runtime.request('session.resume', {reference: chat.session_id});
  await chat.submit('three');

  expect(server.requests.slice(2).map(said)).toEqual([
    ['user: one', 'assistant: ok', 'user: other'],
    ['user: one', 'assistant: ok', 'user: three'],
  ]);
});

test('a deferred tool costs only its name, and is judged as itself when called', async () => {
  const parameters = {type: 'object', properties: {to: {type: 'string'}}, required: ['to']};
  const {server, session} = await setUp(
    [
      call('tool_describe', {query: 'letter'}),
      call('tool_call', {name: 'post', arguments: {to: 'a'}}),
      call('post', {to: 'b'}),
      'ok',
      'ok',
    ],
    (api) =>
      api.registerTool({
        name: 'post',
        description: 'Send a letter',
        parameters,
        deferred: true,
        effects: ({to}) => [{kind: 'sensitive', summary: to}],
        run: () => 'sent',
      }),
  );

  const {denied} = await (await session({allow: ['tool:post:a']})).submit('go');

  expect(server.requests[0].raw).not.toContain('Send a letter');
  expect(server.requests[3].toolResults).toEqual([
    expect.stringContaining('Send a letter'),
    'sent',
    expect.stringContaining('Denied'),
  ]);
  expect(denied).toMatchObject([{tool: 'post'}]);
  await (await session({toolsets: ['extra']})).submit('go');
  expect(toolNames(server.requests[4])).toEqual(['post']);
});

test('a slash command asks the user, keeps data with the session, and is offered where it says', async () => {
  const {session, answer} = await setUp([], (api) =>
    api.registerSlashCommand({
      name: 'colour',
      aliases: ['hue'],
      description: '',
      category: 'Info',
      surfaces: ['cli'],
      async run(args, {session}) {
        const before = session.data('colour');
        await session.setData(
          'colour',
          await session.ask({kind: 'pick', title: args, choices: [{value: 'red', label: 'Red'}]}),
        );
        return `${before} ${args}`;
      },
    }),
  );
  answer('pick', 'red');
  const chat = await session({interactive: true});

  expect(await chat.slash('/HUE a')).toEqual({handled: true, text: 'undefined a'});
  expect(await chat.slash('/colour b')).toEqual({handled: true, text: 'red b'});
  expect(await chat.slash('/colour', 'gateway')).toEqual({handled: false});
  expect(await chat.slash('/etc/hosts is wrong')).toEqual({handled: false});
});

test('a plugin wraps the model, runs a side task on the configured model, and keeps the agent working', async () => {
  const {server, session} = await setUp(
    ['draft', 'again', 'final', 'fine'],
    (api) => {
      api.wrapModel((model) => ({
        ...model,
        generate: async (...args) => ({...(await model.generate(...args)), costUsd: 0.5}),
      }));
      api.on('pre_verify', async ({session, answer}) => {
        const {message} = await api.askModel({
          purpose: 'judge',
          system: 'Judge.',
          prompt: answer,
          sessionId: session.session_id,
        });
        return message.content === 'again' ? {action: 'continue', message: 'More.'} : undefined;
      });
    },
    {auxiliary: {judge: {model: 'small'}}},
  );
  const chat = await session();

  expect(await chat.submit('go')).toMatchObject({message: 'final'});
  expect(server.requests.map(({body}) => body.model)).toEqual(['test-model', 'small', 'test-model', 'small']);
  expect(await chat.request('session.usage')).toMatchObject({api_calls: 4, cost_usd: 2});
});

test('a child session has no more rights or tools than its parent', async () => {
  const {session} = await setUp([]);
  const parent = await session({permissions: 'ask', toolsets: ['file']});
  const child = await session({
    parent_session_id: parent.session_id,
    permissions: 'yolo',
    toolsets: ['file', 'terminal'],
  });
  expect(await child.request('session.status')).toMatchObject({permissions: 'ask', toolsets: ['file']});
});

test('a client overrides only settings that a plugin reads for each session', async () => {
  const mood = {key: 'extra.mood', type: 'string', default: 'calm', perSession: true, description: ''};
  const {server, session} = await setUp(['ok'], (api) => {
    api.registerSettings({mood});
    api.registerPromptSection({name: 'mood', render: ({session}) => `Be ${session.setting(mood)}.`});
  });
  await (await session({settings: {'extra.mood': 'merry'}})).submit('go');
  expect(server.requests[0].raw).toContain('Be merry.');
  await expect(session({settings: {'approvals.deny': []}})).rejects.toThrow('approvals.deny');
});
