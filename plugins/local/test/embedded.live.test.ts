import {readdirSync, readFileSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {afterAll, beforeAll, expect, test} from 'vitest';
import {LIVE_HOME, LIVE_MODEL, liveModelFile, stopLiveModel} from '../../../test/support/live-model.ts';
import {jsonLines, ROOT, sandbox} from '../../../test/support/sandbox.ts';

const TINY = 'HuggingFaceTB/SmolLM2-135M-Instruct';

beforeAll(() => {
  for (const model of [LIVE_MODEL, TINY]) liveModelFile(model);
});
afterAll(stopLiveModel);

function user(model = LIVE_MODEL, local = {}) {
  const box = sandbox();
  symlinkSync(join(LIVE_HOME, 'downloads'), join(box.home, 'downloads'));
  box.configure({model: {provider: 'local', default: model}, local});
  async function ask(prompt, ...args) {
    const {stdout} = await box.run(['-z', prompt, '--json', ...args]);
    const lines = jsonLines(stdout).map(({data}) => data);
    return {result: lines.at(-1), events: (wanted) => lines.filter(({type}) => type === wanted)};
  }
  return {box, ask};
}

test("the README's first command, with an empty home, downloads a model and names the real files", async () => {
  const [, flags, prompt] = /^npm start -- (.*?) "(.*?)"/m.exec(readFileSync(join(ROOT, 'README.md'), 'utf8'));
  const box = sandbox();
  const files = ['harvest.csv', 'plough.py', 'weather.md'];
  for (const name of files) box.write(name, '\n');
  // The downloads need the real account's network settings.
  const options = {env: {...process.env, HERMES_HOME: box.home}};
  try {
    const {code, stdout} = await box.run([...flags.split(' '), prompt], options);
    expect({code, named: stdout.match(/\w+\.\w+/g)?.sort()}).toEqual({code: 0, named: files});
  } finally {
    await box.run(['local', 'stop'], options);
  }
}, 3_600_000);

test('a greeting is answered as it streams, and changes nothing', async () => {
  const {box, ask} = user();
  box.write('note.txt', 'Keep me.\n');
  const {result, events} = await ask('hi');
  expect(result.ok).toBe(true);
  expect(events('message.delta').length).toBeGreaterThan(1);
  expect(events('tool.start')).toEqual([]);
  expect(events('usage').at(-1)).toMatchObject({cost_usd: 0, tokens: {estimated: false}});
  expect(readdirSync(box.work)).toEqual(['note.txt']);
});

test('finds what only a file says, and reads only what is new in the next step', async () => {
  const {box, ask} = user();
  box.write('docs/note.txt', 'The launch code is tangerine-42.\n');
  const {result, events} = await ask('Search this folder for the launch code, and tell me what it is.');
  expect(result.message).toContain('tangerine-42');
  const [, first, second] = events('usage').map(({tokens}) => tokens);
  expect(second.cache_read_tokens).toBeGreaterThanOrEqual(first.input_tokens - 1);
});

test('a command comes out as the model wrote it, and the user is told what changed', async () => {
  const {box, ask} = user();
  const {events} = await ask('Run exactly this command: ls . > listing.txt');
  expect(events('tool.start')[0].args.command).toBe('ls . > listing.txt');
  expect(box.exists('listing.txt')).toBe(true);
  expect(events('notice').find(({code}) => code === 'files_changed').text).toContain('listing.txt');
});

test('a new process takes the start of the prompt from the disk', async () => {
  const {box, ask} = user();
  await ask('Create an empty file named a.txt');
  await box.run(['local', 'stop']);
  const {events} = await ask('Create an empty file named b.txt');
  const {cache_read_tokens, input_tokens} = events('usage')[1].tokens;
  expect(cache_read_tokens / input_tokens).toBeGreaterThan(0.8);
});

test('a grammar holds the answer of a tiny model to a schema', async () => {
  const {box, ask} = user(TINY);
  const properties = {
    note: {type: 'string', maxLength: 8},
    city: {$ref: '#/$defs/city'},
    sizes: {type: 'array', items: {type: 'boolean'}, minItems: 2, maxItems: 2},
  };
  const schema = {type: 'object', properties, required: ['city', 'sizes'], $defs: {city: {enum: ['Pa"ris', 'Köln']}}};
  const {result} = await ask('Name a city.', '--output-schema', box.write('schema.json', JSON.stringify(schema)));
  expect(['Pa"ris', 'Köln']).toContain(JSON.parse(result.message).city);
});

test('a prompt beyond the window is an overflow', async () => {
  const {result} = await user(TINY, {context_length: 1024}).ask('word '.repeat(1500));
  expect(result.code).toBe('context_overflow');
});
