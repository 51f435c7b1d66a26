import {readdirSync, readFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {calcPrice, findProvider} from '@pydantic/genai-prices';
import {expect, test} from 'vitest';
import {openProfile} from '../../src/config/profile.ts';
import {formatUsd} from '../../src/kit/amounts.ts';
import {noUsage} from '../../src/protocol/messages.ts';
import {lookUpFacts} from '../../src/providers/catalog/price-data.ts';
import {costOf} from '../../src/providers/catalog/prices.ts';
import {withFacts} from '../../src/providers/catalog/with-facts.ts';
import {VENDORS} from '../../src/providers/vendors.ts';
import {chunk, DONE} from '../support/openai-wire.ts';
import {temporaryFolder} from '../support/sandbox.ts';
import {ask, refusal, scripted} from './support.ts';

const NOW = new Date('2026-12-01T10:00:00Z');
const OPENAI = 'https://api.openai.com/v1';

test.each(VENDORS.filter(({name, baseUrl}) => name !== 'openrouter' && findProvider({providerApiUrl: baseUrl})))(
  "costs at $name agree with the data package's own sums, and its recommended models have one",
  ({baseUrl, recommended}) => {
    const names = findProvider({providerApiUrl: baseUrl}).models.map(({id}) => id);
    for (const name of [...names, ...recommended]) {
      const {tariff} = lookUpFacts(baseUrl, name, NOW);
      if (recommended.includes(name)) expect(tariff, name).toBeDefined();
      for (const input of tariff && !name.endsWith(':free') ? [1000, 200_000, 200_001, 600_000] : []) {
        const usage = {...noUsage(), inputTokens: input, cacheReadTokens: 300, cacheWriteTokens: 200, outputTokens: 70};
        const theirs = {input_tokens: input, cache_read_tokens: 300, cache_write_tokens: 200, output_tokens: 70};
        expect(costOf(usage, tariff), name).toBeCloseTo(
          calcPrice(theirs, name, {providerApiUrl: baseUrl, timestamp: NOW}).total_price,
          9,
        );
      }
    }
  },
);

test.each(['https://llm.example.com/v1', 'https://api.openai.com.example.org/v1'])(
  'gpt-5 at %s has no price',
  (address) => {
    expect(lookUpFacts(OPENAI, 'gpt-5', NOW).tariff).toBeDefined();
    expect(lookUpFacts(address, 'gpt-5', NOW).tariff).toBeUndefined();
  },
);

test('a price by the hour is good only until the hour changes', () => {
  expect(lookUpFacts('https://api.deepseek.com/v1', 'deepseek-chat', NOW).validUntil).toBe(
    Date.parse('2026-12-01T16:30Z'),
  );
});

/** A model that claims a hosted address, and never uses it. */
function hosted(home, name, reply = {}) {
  const profile = openProfile({location: {name: 'default', root: home, home}, env: {}, cwd: home});
  const generate = async () => ({message: {}, usage: {...noUsage(), inputTokens: 100_000}, ...reply});
  return withFacts({provider: 'openai', name, address: OPENAI, generate}, {}, profile);
}

test('a hosted model gets its window and its cost, later from a cache that may be damaged', async () => {
  const home = temporaryFolder();
  const model = await hosted(home, 'gpt-5');
  expect([model.contextWindow, (await ask(model)).costUsd]).toEqual([400_000, 0.125]);
  expect((await ask(await hosted(home, 'gpt-5', {fast: true}))).costUsd).toBe(0.25);
  expect(await ask(await hosted(home, 'no-such-model'))).not.toHaveProperty('costUsd');

  const file = join(home, 'cache/prices', readdirSync(join(home, 'cache/prices'))[0]);
  writeFileSync(file, readFileSync(file, 'utf8').replace('400000', '1234'));
  expect((await hosted(home, 'gpt-5')).contextWindow).toBe(1234);
  writeFileSync(file, '{"gpt');
  expect((await hosted(home, 'gpt-5')).contextWindow).toBe(400_000);
});

test.each([
  ['openai', 'gpt-5', undefined],
  ['ollama', 'gpt-5', 0],
  ['ollama', 'big:120b-cloud', undefined],
  ['openrouter', 'x', 0.5],
])('%s/%s on a server of our own costs %s', async (provider, name, cost) => {
  const frames = [chunk({content: 'ok'}, 'stop'), {usage: {prompt_tokens: 9, completion_tokens: 2, cost: 0.5}}, DONE];
  expect((await (await scripted([{frames}], {provider, default: name})).ask()).costUsd).toBe(cost);
});

test.each([
  [{provider: 'openai'}, {service_tier: 'priority'}],
  [{provider: 'openai', api_mode: 'codex_responses'}, {service_tier: 'priority'}],
  [{provider: 'openrouter'}, {service_tier: 'priority'}],
  [{provider: 'groq'}, {service_tier: 'auto'}],
  [{provider: 'anthropic'}, {speed: 'fast'}],
  [{provider: 'custom'}, {}],
])('the fast tier of %j is %j', async (section, expected) => {
  const {ask, server} = await scripted(['ok'], {...section, choice: {fast: true}});
  await ask();
  const [{body, headers}] = server.requests;
  expect({service_tier: body.service_tier, speed: body.speed}).toEqual(expected);
  expect(headers['anthropic-beta']).toBe(expected.speed && 'fast-mode-2026-02-01');
});

test('a model without the fast tier answers without it, and says so once', async () => {
  const script = ({body}) => (body.speed ? refusal(400, 'This model does not support the `speed` parameter.') : 'ok');
  const {ask} = await scripted(script, {provider: 'anthropic', choice: {fast: true}});
  const first = await ask();
  expect([first.fast, first.events.at(-1).code]).toEqual([undefined, 'fast_refused']);
  expect((await ask()).events).toHaveLength(1);
});

test('amounts keep their cents, and a small one does not look like nothing', () => {
  const amounts = [0, 0.0000004, 0.01215001, 0.1, 0.9996, 2, 1234.5];
  expect(amounts.map(formatUsd)).toEqual(['$0', '$0.0000004', '$0.0122', '$0.10', '$1', '$2', '$1,234.50']);
});
