import {readdirSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {modelServer, sandbox} from '../../../test/support/sandbox.ts';
import {serve, served} from './support.ts';

const shell = (command) => ({calls: [{name: 'terminal', args: {command}}]});
const chat = (content, more) => ({messages: [{role: 'user', content}], ...more});
const keyed = (key) => ({'idempotency-key': key});
const filesWith = (folder, text) =>
  readdirSync(folder, {recursive: true, withFileTypes: true})
    .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
    .map(({name}) => name);

test('a repeated Idempotency-Key runs once on every route that starts a run, also after a restart', async () => {
  const server = await served((request, index) => (request.toolResults.length ? `A${index}` : shell('echo x >> log')));
  const effects = () => server.box.read('log').length / 2;
  const firstAnswers = new Map();
  async function twice(request, body) {
    const before = firstAnswers.size;
    const ask = async () => (await server.send(request, body, keyed('one'))).json();
    const [first, second] = await Promise.all([ask(), ask()]);
    const id = first.id ?? first.run_id ?? first.runId;
    expect(id).toMatch(/^(run|resp|chatcmpl)_/);
    expect(second.id ?? second.run_id ?? second.runId).toBe(id);
    await server.events(id, {base: '/v1/runs'});
    expect(effects()).toBe(before + 1);
    firstAnswers.set(request, first);
    return id;
  }
  await twice('POST /v1/chat/completions', chat('Go'));
  await twice('POST /v1/responses', {input: 'Go'});
  await twice('POST /v1/runs', {input: 'Go'});
  await twice(`POST /run/${await twice('POST /run', {input: 'Go'})}/retry`);

  server.child.kill('SIGINT');
  await server.done;
  const {send} = await serve(server.box);
  const again = (body, key) => send('POST /v1/chat/completions', body, key === undefined ? {} : keyed(key));
  expect(await (await again(chat('Go'), 'one')).json()).toEqual(firstAnswers.get('POST /v1/chat/completions'));
  expect(await (await again(chat('Go', {stream: true}), 'one')).text()).toMatch(/"content":"A1".*\[DONE\]/s);
  const other = await again(chat('Something else'), 'one');
  expect([other.status, (await other.json()).error.code]).toEqual([409, 'idempotency_conflict']);
  expect((await again(chat('Go'), 'k'.repeat(256))).status).toBe(400);
  expect(effects()).toBe(5);

  for (const key of ['two', undefined, undefined]) await again(chat('Go'), key);
  expect(effects()).toBe(8);
});

test("a page's key is its own, so another page that sends it starts its own run", async () => {
  const server = await served(() => 'Hello');
  const start = async (documentId) => {
    const page = await server.limited({documentId});
    return (await (await page.send('POST /run', {input: 'Hi'}, keyed('same'))).json()).runId;
  };
  const first = await start('a');
  expect(await start('b')).not.toBe(first);
  expect(await start('a')).toBe(first);
});

test("a second server reports the first one's run as it is, and as failed only once that process is dead", async () => {
  let answer;
  const answered = new Promise((resolve) => {
    answer = resolve;
  });
  const first = await served([() => answered, () => new Promise(() => {})]);
  const second = await serve(first.box);
  const start = async (server, key) => (await server.send('POST /v1/runs', {input: 'Go'}, keyed(key))).json();
  const statusOf = async (id) => (await second.call(`GET /v1/runs/${id}`)).status;

  const {run_id} = await start(first, 'one');
  expect(await statusOf(run_id)).toBe('running');
  expect((await start(second, 'one')).run_id).toBe(run_id);
  expect(await second.refusal(`POST /v1/runs/${run_id}/stop`)).toBe('409 run_in_use');
  const followed = second.events(run_id, {base: '/v1/runs'});
  answer('Done');
  expect((await followed).at(-1)).toMatchObject({event: 'run.completed', output: 'Done'});

  const doomed = (await start(first, 'two')).run_id;
  expect(await statusOf(doomed)).toBe('running');
  first.child.kill('SIGKILL');
  await first.done;
  expect(await statusOf(doomed)).toBe('failed');
});

test('store: false leaves no text in the home, and -c never takes a conversation of the API', async () => {
  const long = shell('echo quokka; seq 30000');
  const child = {calls: [{name: 'delegate_task', args: {goal: 'Count the quokka'}}]};
  const {box, call, send, refusal, model} = await served([
    child,
    long,
    'A quokka',
    'One quokka',
    'Quokka',
    'Kept',
    'More',
  ]);
  const unstored = async () => (await send('POST /v1/responses', {input: 'quokka?', store: false}, keyed('k'))).text();

  expect(await unstored()).toContain('One quokka');
  expect(model.requests[2].toolResults[0]).toContain('command-output');
  expect(await unstored()).toContain('One quokka');
  await call('POST /v1/chat/completions', chat('quokka!', {store: false}));
  expect(await refusal('POST /v1/responses', {input: 'Hi', store: false, background: true})).toBe(
    '400 invalid_request',
  );

  const {id} = await call('POST /v1/responses', {input: 'wombat'});
  await call('POST /v1/responses', {input: 'quokka.', previous_response_id: id, store: false});
  expect(model.requests.at(-1).raw).toMatch(/wombat.*Kept.*quokka/);

  expect(filesWith(box.home, 'wombat')).not.toEqual([]);
  expect(filesWith(box.home, 'quokka')).toEqual([]);
  expect((await box.json(['sessions', 'list'])).sessions).toMatchObject([{source: 'api', message_count: 2}]);
  expect((await box.run(['-c', '-z', 'Go on'])).code).toBe(2);
});

test("a session that is deleted in a terminal leaves no text in the server's records", async () => {
  const {box, call, child, done} = await served(['A wombat']);
  await call('POST /v1/responses', {input: 'wombat?'});
  child.kill('SIGINT');
  await done;
  expect(filesWith(box.home, 'wombat')).toContain('api-server.db');

  await box.json(['sessions', 'delete', (await box.json(['sessions', 'list'])).sessions[0].id, '--yes']);
  expect(filesWith(box.home, 'wombat')).toEqual([]);
});

test("a local model's conversation goes on with that model, and is not copied to a hosted default", async () => {
  const box = sandbox();
  const hosted = await modelServer(() => 'From afar.');
  Object.assign(box.env, {DEEPSEEK_BASE_URL: hosted.url, DEEPSEEK_API_KEY: 'fake-hosted-key'});
  await box.model(() => 'From here.');
  const {call, refusal} = await serve(box);
  const {id} = await call('POST /v1/responses', {input: 'payroll'});
  await box.json(['model', 'set', 'deepseek/deepseek-chat']);
  const next = {input: 'More', previous_response_id: id};

  expect(await refusal('POST /v1/responses', {...next, store: false})).toBe('409 model_conflict');
  expect(JSON.stringify(await call('POST /v1/responses', next))).toContain('From here.');
  expect(await refusal('POST /v1/responses', next)).toBe('409 model_conflict');
  expect(hosted.requests).toEqual([]);
  expect(JSON.stringify(await call('POST /v1/responses', {input: 'New'}))).toContain('From afar.');
});
