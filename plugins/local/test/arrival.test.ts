import {readdirSync, readFileSync} from 'node:fs';
import {dirname} from 'node:path';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {EIGHT_BITS, FOUR_BITS} from '../src/convert/quantize.ts';
import {numberAt, readGguf} from './read-gguf.ts';
import {HEAD_SIZE, startHub, tinyRepository, userWithRuntime, WIDTH, weightAt} from './support.ts';

const SMOL = 'HuggingFaceTB/SmolLM3-3B';

async function user(files) {
  const box = userWithRuntime();
  const hub = await startHub(files);
  box.env.HF_ENDPOINT = hub.url;
  const weightsFetched = () => hub.requests.filter((request) => /^GET .*(safetensors|gguf)$/.test(request));
  const folder = `${box.home}/downloads/models`;
  return {box, hub, weightsFetched, folder, pull: (...args) => box.run(['local', 'pull', '--yes', ...args])};
}

test('a repository of safetensors becomes one GGUF file with the same weights', async () => {
  const {box, weightsFetched} = await user(tinyRepository('maker/tiny'));
  const {path, state} = await box.json(['local', 'pull', 'maker/tiny', '--yes']);
  expect([state, readdirSync(dirname(path))]).toEqual(['downloaded', ['hermes-converted.gguf']]);
  const {metadata, tensors} = readGguf(readFileSync(path));
  expect(metadata).toMatchObject({
    'general.architecture': 'llama',
    'llama.embedding_length': WIDTH,
    'tokenizer.ggml.pre': 'smollm',
    'tokenizer.ggml.tokens': ['a', 'é', 'aé', '<end>', '[PAD4]'],
    'tokenizer.ggml.token_type': [1, 1, 1, 3, 5],
    'tokenizer.ggml.merges': ['a é'],
    'tokenizer.chat_template': '{{ messages }}',
  });
  expect(tensors['token_embd.weight'].shape).toEqual([WIDTH, 5]);
  expect(tensors['output_norm.weight'].at(9)).toBe(weightAt(9));
  for (let index = 0; index < WIDTH * WIDTH; index += 37) {
    expect(tensors['blk.0.attn_v.weight'].at(index)).toBeCloseTo(weightAt(index), 2);
  }
  // In the second head, the rows 0, 1, 2 and 3 were the rows 0, 16, 1 and 17.
  for (const [row, source] of [0, 16, 1, 17].entries()) {
    const at = (inHead) => (HEAD_SIZE + inHead) * WIDTH + 3;
    expect(tensors['blk.0.attn_q.weight'].at(at(row))).toBeCloseTo(weightAt(at(source)), 2);
  }
  await box.json(['local', 'pull', 'maker/tiny']);
  expect(weightsFetched()).toHaveLength(2);
});

test.each([
  ['four', FOUR_BITS, 8],
  ['eight', EIGHT_BITS, 250],
])('%s bits keep each number to within a step of its block', (_, storage, steps) => {
  const block = fc.float32Array({minLength: 32, maxLength: 32, min: -8, max: 8, noNaN: true});
  fc.assert(
    fc.property(block, (values) => {
      const data = Buffer.from(storage.encode(values));
      const step = Math.max(...values.map(Math.abs)) / steps;
      return values.every(
        (value, index) => Math.abs(numberAt(storage.type, data, index) - value) <= step * 1.15 + 1e-5,
      );
    }),
    {seed: 14},
  );
});

test('a refused default is named, the next one is taken, and later runs go straight to it', async () => {
  const {box, hub, pull} = await user(tinyRepository(SMOL));
  const first = await pull();
  expect(first).toMatchObject({code: 0, stdout: expect.stringContaining('smollm3-3b is ready')});
  expect(first.stderr).toMatch(/qwen3-4b cannot be had: .* answered 403 .* Taking smollm3-3b instead/);
  hub.requests.length = 0;
  expect(await box.json(['local', 'pull'])).toMatchObject({name: 'smollm3-3b'});
  expect(hub.requests).toEqual([]);
  const {models} = await box.json(['local', 'list']);
  expect(models.filter((model) => model.default)).toMatchObject([{name: 'smollm3-3b', state: 'downloaded'}]);
  // A model that is asked for by name is never swapped for another.
  expect(await pull('qwen3-4b')).toMatchObject({code: 1, stderr: expect.stringContaining('403')});
});

test('when every default is refused, the error lists them all', async () => {
  const {pull} = await user({});
  expect(await pull()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/qwen3-4b: .*403.*smollm3-3b: .*403.*qwen3-1.7b: /s),
  });
});

test('the hub hears nothing until the user agrees', async () => {
  const {box, hub} = await user(tinyRepository(SMOL));
  for (const args of [
    ['local', 'pull', SMOL],
    ['--provider', 'local', '-m', SMOL, '-z', 'Hi'],
  ]) {
    expect(await box.run(args)).toMatchObject({
      code: args[0] === 'local' ? 2 : 1,
      stderr: expect.stringMatching(/6\.\d+ GB.*--yes/s),
    });
  }
  await box.json(['local', 'list']);
  expect(hub.requests).toEqual([]);
});

test.each([
  ['an unknown architecture', {model_type: 'mamba'}, {}, /architecture is mamba, and only llama and smollm3/],
  ['scaled rotary positions', {rope_scaling: {factor: 8}}, {}, /rope_scaling in its config.json/],
  ['too little memory', {num_hidden_layers: 1e8}, {}, /needs [\d.]+ TB of memory, and this machine has [\d.]+ GB/],
  ['too little disk', {}, {'model-2.safetensors': {claimedBytes: 1e15}}, /needs 1 PB of disk, and .* is free/],
  ['no chat template', {}, {'tokenizer_config.json': '{}'}, /no chat template/],
  ['a damaged config', {}, {'config.json': '<html>'}, /config.json is not JSON/],
])('%s is refused before any weights are fetched', async (_, config, files, message) => {
  const changed = Object.entries(files).map(([name, file]) => [`maker/tiny/${name}`, file]);
  const {pull, weightsFetched} = await user({...tinyRepository('maker/tiny', config), ...Object.fromEntries(changed)});
  const {code, stderr} = await pull('maker/tiny');
  expect([code > 0, stderr, weightsFetched()]).toEqual([true, expect.stringMatching(message), []]);
});

test('a conversion that was killed starts again, without a second download of what is there', async () => {
  const files = tinyRepository('maker/tiny');
  const {box, folder, weightsFetched} = await user(files);
  box.write(`${folder}/maker/tiny/model-1.safetensors`, files['maker/tiny/model-1.safetensors']);
  box.write(`${folder}/maker/tiny/hermes-converted.gguf.part`, Buffer.alloc(99_999, 1));
  const {path} = await box.json(['local', 'pull', 'maker/tiny', '--yes']);
  expect(weightsFetched()).toEqual(['GET maker/tiny/model-2.safetensors']);
  expect(Object.keys(readGguf(readFileSync(path)).tensors)).toHaveLength(4);
  expect(readdirSync(dirname(path))).toEqual(['hermes-converted.gguf']);
});

test("remove deletes a download, whole or not, and never a file of the user's", async () => {
  const {box, folder, pull} = await user({...tinyRepository('maker/tiny'), 'maker/other/a.gguf': 'GGUF'});
  await Promise.all([pull('maker/tiny'), pull('maker/other/a.gguf')]);
  box.write(`${folder}/${SMOL}/model-1.safetensors.part`, 'half');
  const states = async () =>
    (await box.json(['local', 'list'])).models
      .filter(({state}) => state !== 'absent')
      .map(({name, state}) => `${name} ${state}`);
  expect(await states()).toEqual(['smollm3-3b partial', 'maker/other/a.gguf downloaded', 'maker/tiny downloaded']);
  expect(await box.json(['local', 'remove', 'smollm3-3b'])).toMatchObject({freed_bytes: 4});
  await box.json(['local', 'remove', 'maker/tiny']);
  expect(await states()).toEqual(['maker/other/a.gguf downloaded']);

  const own = box.write('own.gguf', 'GGUF');
  expect([(await box.run(['local', 'remove', own])).code, box.exists(own)]).toEqual([2, true]);
});
