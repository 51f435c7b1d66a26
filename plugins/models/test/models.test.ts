import {join} from 'node:path';
import {expect, test} from 'vitest';
import {parse} from 'yaml';
import {startRuntime} from '../../../test/support/runtime.ts';
import {modelServer, sandbox} from '../../../test/support/sandbox.ts';
import {openTerminal} from '../../../test/support/terminal.ts';
import models from '../src/register.ts';

const serving =
  (data) =>
  ({path}) =>
    path.includes('/models') ? {status: 200, body: {data}} : 'ok';
const configOf = (box) => parse(box.read(join(box.home, 'config.yaml')));

/** A custom server as the main provider, and a stand-in for Anthropic. */
async function twoProviders(config = {}) {
  const box = sandbox();
  const own = await box.model(
    serving([{id: 'gpt-5', max_model_len: 8192}, {id: 'text-embedding-3'}, {id: 'org/tuned'}]),
    {config},
  );
  const claude = await modelServer(serving([{id: 'claude-old'}, {id: 'claude-sonnet-5-5', max_input_tokens: 5000}]));
  box.write(join(box.home, '.env'), `ANTHROPIC_BASE_URL=${claude.url}\nANTHROPIC_API_KEY=fake-claude\n`);
  return {box, own, claude};
}

const groupOf = (listing, name) => listing.providers.find(({provider}) => provider === name);

test('live lists are grouped, marked and cached, and give a session its window', async () => {
  const {box, own, claude} = await twoProviders({model_prices: {'custom/org/tuned': {input: 1, output: '$2'}}});
  const listing = await box.json(['model', 'list']);
  expect(groupOf(listing, 'anthropic').models).toMatchObject([
    {name: 'claude-sonnet-5-5', recommended: true, context_window: 5000},
    {name: 'claude-old', recommended: false},
  ]);
  expect(groupOf(listing, 'custom').models).toMatchObject([
    {name: 'test-model', current: true},
    {name: 'gpt-5', context_window: 8192, input_usd_per_million: null},
    {name: 'org/tuned', output_usd_per_million: 2},
  ]);
  expect([claude.requests[0].headers['x-api-key'], own.requests[0].headers.authorization]).toEqual([
    'fake-claude',
    'Bearer fake-test-key',
  ]);

  await own.close();
  const {stdout, stderr} = await box.run(['model', 'list', 'custom']);
  expect(stdout).toMatch(/\(cached\).*custom\/gpt-5 +8,192 +unknown +unknown/s);
  expect(stderr).toContain('Could not reach');
  const {runtime} = await startRuntime(box);
  expect((await runtime.request('session.create', {model: 'gpt-5'})).context_window).toBe(8192);
});

test("a hosted provider's recommendations have prices without the network", async () => {
  const {stdout} = await sandbox().run(['model', 'list', 'anthropic', '--offline']);
  expect(stdout).toMatch(/anthropic\/claude-sonnet-5-5 +1,000,000 +\$[\d.]+ +\$[\d.]+ +recommended/);
});

test('a new provider inherits no address or key, and the old ones stay usable', async () => {
  const {box, own, claude} = await twoProviders();
  const path = join(box.home, 'config.yaml');
  box.write(path, `# Mine\nmodel:\n  default: old # for now\n  base_url: ${own.url}\n  api_key: \${OWN_KEY}\n`);
  const env = {OWN_KEY: 'fake-own'};
  await box.json(['model', 'set', 'org/tuned'], {env});
  expect(box.read(path)).toMatch(/# Mine.*default: org\/tuned # for now/s);

  expect(await box.json(['model', 'set', 'anthropic/claude-old'], {env})).toMatchObject({
    earlier_provider: 'custom-saved',
  });
  expect(configOf(box).model).toEqual({default: 'claude-old', provider: 'anthropic'});
  expect(box.read(path)).not.toContain('fake-own');
  await box.run(['-z', 'hi'], {env});
  await box.run(['-z', 'hi', '--provider', 'custom-saved'], {env});
  expect(JSON.stringify(claude.requests)).not.toContain('fake-own');
  expect(own.requests.at(-1)).toMatchObject({headers: {authorization: 'Bearer fake-own'}, body: {model: 'org/tuned'}});
});

test('a name that the cached list lacks is taken with a warning', async () => {
  const {box} = await twoProviders();
  await box.run(['model', 'list']);
  expect(await box.run(['model', 'set', 'anthropic/claude-old'])).toMatchObject({
    stderr: expect.not.stringContaining('Warning'),
  });
  const {session, events} = await startRuntime(box, {models});
  await (await session()).slash('/model claude-odl');
  expect(events.find(({code}) => code === 'model_unlisted').text).toContain('Did you mean claude-old?');
  expect(await box.run(['model', 'set', 'claude-odl'])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('Did you mean claude-old?'),
  });
});

test('aliases and prices are saved under names with dots', async () => {
  const {box, claude} = await twoProviders();
  await box.json(['model', 'alias', 'S5.5', 'anthropic/claude-sonnet-5-5']);
  await box.json(['model', 'price', 's5.5', '--input', '$1.5', '--output', '3']);
  expect(configOf(box).model_prices).toEqual({'anthropic/claude-sonnet-5-5': {input: 1.5, output: 3}});
  await box.run(['-z', 'hi', '-m', 's5.5']);
  expect(claude.requests[0].body.model).toBe('claude-sonnet-5-5');
  expect(await box.json(['model', 'alias', 's5.5', '--remove'])).toEqual({aliases: []});
  expect((await box.run(['model', 'price', 'x', '--input', '1,5', '--output', '3'])).code).toBe(2);
});

test('hermes model picks in a terminal', async () => {
  const {box} = await twoProviders();
  const terminal = openTerminal(box, ['model']);
  await terminal.waitFor(/Anthropic\s+❯ claude-sonnet-5-5 \(recommended\)/);
  terminal.type('\r');
  expect(await terminal.exited).toBe(0);
  expect(configOf(box).model).toEqual({default: 'claude-sonnet-5-5', provider: 'anthropic'});
});

test('/model, /reasoning and /fast change the next request of this conversation alone', async () => {
  const {box, own, claude} = await twoProviders();
  const {session} = await startRuntime(box, {models});
  const chat = await session();
  await chat.submit('first');
  await expect(chat.slash('/fast')).rejects.toThrow('custom has no fast mode');
  await expect(chat.slash('/reasoning lots')).rejects.toThrow('not a reasoning effort');
  await expect(chat.slash('/model groq/x')).rejects.toThrow('GROQ_API_KEY');
  for (const line of ['/model anthropic/claude-opus-5-5', '/reasoning HIGH', '/fast']) await chat.slash(line);
  await chat.submit('second');
  expect(claude.requests[0].body).toMatchObject({
    model: 'claude-opus-5-5',
    speed: 'fast',
    output_config: {effort: 'high'},
  });
  expect(claude.requests[0].raw).toContain('first');

  expect((await chat.slash('/provider custom org/tuned')).text).toBe('Switched to custom/org/tuned. Fast mode is off.');
  await chat.slash('/reasoning default');
  await chat.submit('third');
  expect(own.requests.at(-1).body).not.toHaveProperty('reasoning_effort');
  expect(configOf(box).model.default).toBe('test-model');
  await expect(chat.slash('/model gpt-5 --global', 'gateway')).rejects.toThrow('only in the terminal');
  await chat.slash('/model gpt-5 --global');
  expect(configOf(box).model).toMatchObject({default: 'gpt-5', base_url: own.url});
});

test('/model offers aliases and each provider as a group', async () => {
  const {box} = await twoProviders({model: {aliases: {old: 'anthropic/claude-old'}}});
  const {session, events, answer} = await startRuntime(box, {models});
  answer('pick', 'old');
  expect((await (await session({interactive: true})).slash('/model')).text).toBe('Switched to anthropic/claude-old.');
  const {choices, current} = events.find(({type}) => type === 'pick.request');
  expect([...new Set(choices.map(({group}) => group))]).toEqual(['Aliases', 'Anthropic', 'Your own server']);
  expect(current).toBe('custom/test-model');
});

test("at OpenRouter, a vendor's name starts a model's name", async () => {
  const box = sandbox();
  const router = await box.model(['ok'], {config: {model: {provider: 'openrouter'}}});
  const chat = await (await startRuntime(box, {models})).session();
  await chat.slash('/model anthropic/claude-sonnet-5.5');
  await chat.submit('hi');
  expect(router.requests[0].body.model).toBe('anthropic/claude-sonnet-5.5');
});

test('another model does not inherit the window, which stays with the earlier address', async () => {
  const {box} = await twoProviders({model: {context_length: 8192}});
  const saved = () => parse(box.read(join(box.home, 'config.yaml')));
  await box.json(['model', 'set', 'test-model']);
  expect(saved().model.context_length).toBe(8192);
  expect((await box.run(['model', 'set', 'org/tuned'])).stderr).toContain('Removed model.context_length: 8192');
  expect(saved().model.context_length).toBeUndefined();

  await box.json(['config', 'set', 'model.context_length', '4096']);
  const {earlier_provider} = await box.json(['model', 'set', 'anthropic/claude-old']);
  expect(saved().providers[earlier_provider].models).toEqual({'org/tuned': {context_length: 4096}});
});
