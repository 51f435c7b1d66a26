import {join} from 'node:path';
import {expect, test} from 'vitest';
import delegation from '../../plugins/delegation/src/register.ts';
import memory from '../../plugins/memory/src/register.ts';
import {storedHome} from '../formats/stored-home.ts';
import {startRuntime} from '../support/runtime.ts';
import {modelServer, sandbox} from '../support/sandbox.ts';
import {refusal} from './support.ts';

const HOSTED = {provider: 'deepseek', model: 'deepseek-chat'};
const call = (name, args) => ({calls: [{name, args}]});

/** A server that stands in for a hosted provider. It counts as hosted by that provider's name. */
async function hostedServer(box, script = () => 'From afar.') {
  const hosted = await modelServer(script);
  Object.assign(box.env, {DEEPSEEK_BASE_URL: hosted.url, DEEPSEEK_API_KEY: 'fake-hosted-key'});
  return hosted;
}

test('a local model falls back to local ones, and to a hosted one only when that was listed for it', async () => {
  const box = sandbox();
  const hosted = await hostedServer(box);
  const ollama = await modelServer(({body}) =>
    body.model === 'spare' ? 'From here.' : refusal(404, 'model not found'),
  );
  box.env.OLLAMA_BASE_URL = ollama.url;
  const configure = (...fallback_providers) =>
    box.configure({model: {provider: 'deepseek', default: 'deepseek-reasoner'}, fallback_providers});
  const ask = () => box.run(['--provider', 'ollama', '-m', 'qwen3', '-z', 'Sum it'], {input: 'payroll'});

  configure(HOSTED, {provider: 'ollama', model: 'spare'});
  expect(await ask()).toMatchObject({code: 0, stdout: 'From here.\n'});
  configure(HOSTED);
  const remedy = 'hermes fallback allow deepseek/deepseek-chat ollama/qwen3';
  expect(await ask()).toMatchObject({code: 1, stdout: '', stderr: expect.stringContaining(remedy)});
  expect(hosted.requests).toEqual([]);

  await box.json(remedy.split(' ').slice(1));
  expect(await ask()).toMatchObject({code: 0, stdout: 'From afar.\n'});
});

test('a hosted fallback that is added while the default is local stands in for that model', async () => {
  const box = sandbox();
  await hostedServer(box);
  await box.model(() => refusal(404, 'model not found'));
  expect((await box.run(['fallback', 'add', 'deepseek/deepseek-chat'])).stderr).toContain('leaves this machine');
  expect((await box.run(['-z', 'Hi'])).stdout).toBe('From afar.\n');
  expect((await box.run(['-z', 'Hi', '-m', 'another'])).stdout).toBe('');
});

test('a session stays on its local model when the default becomes hosted, until a flag moves it', async () => {
  const box = sandbox();
  const hosted = await hostedServer(box);
  const local = await box.model(() => 'From here.');
  await box.run(['-z', 'payroll']);
  await box.json(['model', 'set', 'deepseek/deepseek-chat']);

  const stayed = await box.run(['-c', '-z', 'More']);
  expect(stayed).toMatchObject({stdout: 'From here.\n', stderr: expect.stringContaining('stays on test-model')});
  expect(local.requests[1].headers.authorization).toBe('Bearer fake-test-key');
  expect((await box.run(['-c', '-z', 'More', '-m', 'test-model'])).stdout).toBe('From here.\n');
  expect(hosted.requests).toEqual([]);
  expect((await box.run(['-c', '-z', 'More', '--provider', 'deepseek'])).stdout).toBe('From afar.\n');
  expect(hosted.requests[0].raw).toContain('payroll');
});

test('a local session of the first release goes on with -c, but not to a hosted default', async () => {
  const {box} = await storedHome();
  const hosted = await hostedServer(box);
  expect((await box.json(['sessions', 'show', 'latest'])).title).toBe('Habits');
  box.configure({model: {provider: 'deepseek', default: 'deepseek-chat'}});

  expect(await box.run(['-c', '-z', 'More'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('nothing was sent'),
  });
  expect(hosted.requests).toEqual([]);
  await box.run(['-c', '-z', 'More', '--provider', 'deepseek']);
  expect(hosted.requests[0].raw).toContain('Ada described her habits');
});

test.each([
  [[], 0],
  [['custom/test-model'], 2],
])('with also_for %j, a hosted model gets %i requests for children and side tasks', async (also_for, count) => {
  const box = sandbox();
  const hosted = await hostedServer(box);
  await box.model((_, index) => (index === 0 ? call('delegate_task', {goal: 'payroll'}) : 'From here.'), {
    config: {delegation: {...HOSTED, also_for}, auxiliary: {title: HOSTED, also_for}},
  });
  const {runtime, session} = await startRuntime(box, {delegation});
  const {session_id, submit} = await session();

  expect(await submit('Go')).toMatchObject({ok: true});
  await runtime.apiFor('test').askModel({purpose: 'title', sessionId: session_id, system: '', prompt: 'payroll'});
  expect(hosted.requests).toHaveLength(count);
});

test("session_search keeps to the project, and gives a hosted model a local session only with the user's consent", async () => {
  const box = sandbox();
  let wanted;
  const search = ({toolResults}) => toolResults[0] ?? (wanted ? call('session_search', wanted) : 'Noted.');
  await hostedServer(box, search);
  await box.model(search);
  const {session, answer} = await startRuntime(box, {memory});
  const elsewhere = join(box.write('../other/file', ''), '..');
  const secret = await session();
  await secret.submit('Salary of the quokka');
  await (await session({...HOSTED, cwd: elsewhere})).submit('Salary of the wombat');
  async function found(args, options = HOSTED) {
    wanted = args;
    const {submit, request, session_id} = await session(options);
    const {message} = await submit('Look');
    await request('session.close');
    await request('session.delete', {session_id});
    return message.match(/quokka|wombat/g)?.sort() ?? [];
  }
  const query = 'salary';

  expect(await found({query})).toEqual([]);
  expect(await found({})).toEqual([]);
  expect(await found({query, all_projects: true})).toEqual(['wombat', 'wombat']);
  expect(await found({query, include_local: true})).toEqual([]);
  expect(await found({session_id: secret.session_id})).toEqual([]);
  expect(await found({query}, {})).toEqual(['quokka', 'quokka']);
  answer('confirm', 'yes');
  expect(await found({session_id: secret.session_id}, {...HOSTED, interactive: true})).toEqual(['quokka']);
});

test("a key in the shell draws no prompt that was meant for another vendor's model or for Ollama's", async () => {
  const box = sandbox();
  const hosted = await hostedServer(box);
  for (const [model, owner] of [
    ['llama3.2:3b', 'ollama'],
    ['claude-sonnet-4-6', 'anthropic'],
  ]) {
    const refused = await box.run(['-z', 'Hi', '-m', model]);
    expect(refused).toMatchObject({code: 2, stderr: expect.stringContaining(`--provider ${owner}`)});
  }
  expect(hosted.requests).toEqual([]);
  expect((await box.run(['-z', 'Hi', '-m', 'deepseek-chat'])).stdout).toBe('From afar.\n');
});
