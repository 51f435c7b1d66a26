import {once} from 'node:events';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import WebSocket from 'ws';
import {modelServer, sandbox} from '../../../test/support/sandbox.ts';
import {KEY, serve, served} from './support.ts';

const promptsIn = ({body}) => body.messages.filter(({role}) => role === 'user').map(({content}) => content);

test('chats in turn share one connection to the provider', async () => {
  const {call, model} = await served(() => 'Hello');
  for (let index = 0; index < 20; index++)
    await call('POST /v1/chat/completions', {messages: [{role: 'user', content: `Chat ${index}`}]});
  expect(model.requests).toHaveLength(20);
  expect(new Set(model.requests.map(({clientPort}) => clientPort)).size).toBe(1);
});

test('a changed API_SERVER_KEY holds from the next request, for tokens and open sockets too', async () => {
  const {box, url, client, limited, refusal} = await served([]);
  const page = await limited({documentId: 'page'});
  const socket = new WebSocket(`${url.replace('http', 'ws')}/api/ws`, {headers: {authorization: `Bearer ${KEY}`}});
  await once(socket, 'message');
  const set = (value) =>
    socket.send(JSON.stringify({jsonrpc: '2.0', id: 1, method: 'config.set', params: {key: 'agent.max_turns', value}}));
  set(7);
  await once(socket, 'message');
  expect(await page.call('GET /profiles')).toMatchObject({active: 'default'});

  box.write(join(box.home, '.env'), 'API_SERVER_KEY=fake-second-key\n');
  set(8);
  await once(socket, 'close');
  expect(await refusal('GET /profiles')).toBe('401 unauthorized');
  expect(await page.refusal('GET /profiles')).toBe('401 unauthorized');
  expect(await client('fake-second-key').call('GET /profiles')).toMatchObject({active: 'default'});
  expect(box.read(join(box.home, 'config.yaml'))).toMatch(/max_turns"?: 7/);
});

test("an open session sends the provider's present key, and only to the address that it is for", async () => {
  const box = sandbox();
  const [first, second] = [await modelServer(() => 'Hello'), await modelServer(() => 'Hello')];
  const setUp = ({url}, key) => {
    box.configure({
      model: {provider: 'custom:own', default: 'test-model'},
      providers: {own: {base_url: url, key_env: 'OWN_KEY'}},
    });
    box.write(join(box.home, '.env'), key ? `OWN_KEY=${key}\n` : '');
  };
  setUp(first, 'fake-key-one');
  const {call} = await serve(box);
  const ask = async () => {
    const {id, error} = await call('POST /v1/responses', {input: 'Hi', conversation: 'kept'}).catch((error) => ({
      error,
    }));
    return error?.message ?? id;
  };
  await ask();
  setUp(first, 'fake-key-two');
  await ask();
  setUp(second, 'fake-key-for-another');
  await ask();
  expect(first.requests.map(({headers}) => headers.authorization)).toEqual(
    ['one', 'two', 'two'].map((name) => `Bearer fake-key-${name}`),
  );
  setUp(first, undefined);
  expect(await ask()).toContain('key_missing');
  expect(first.requests).toHaveLength(3);
});

test('after an import, an open session goes on from the imported conversation', async () => {
  const {box, model, run, call, refusal} = await served(() => 'Noted');
  const {sessionId} = await run({input: 'Kept'});
  const archive = join(box.folder, 'backup.zip');
  await box.json(['backup', '-o', archive]);
  await run({sessionId, input: 'Removed'});
  const later = await run({input: 'In a later session'});
  await box.json(['import', archive, '--yes']);

  await run({sessionId, input: 'Next'});
  expect(promptsIn(model.requests.at(-1))).toEqual(['Kept', 'Next']);
  expect(await refusal('POST /run', {sessionId: later.sessionId, input: 'Again'})).toBe('404 session_not_found');

  await box.json(['import', archive, '--yes']);
  expect((await call(`GET /session/${sessionId}`)).messages.map(({text}) => text)).toEqual(['Kept', 'Noted']);
});
