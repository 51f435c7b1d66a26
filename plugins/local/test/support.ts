import {once} from 'node:events';
import {createServer} from 'node:http';
import {onTestFinished} from 'vitest';
import {npmPackages} from '../../../src/kit/downloads/packages.ts';
import {sandbox} from '../../../test/support/sandbox.ts';
import {runtimePackages} from '../src/runtime-package.ts';

/** A user for whom llama.cpp counts as installed, though nothing is there to load, so that npm is not asked. */
export function userWithRuntime() {
  const box = sandbox();
  const {path} = npmPackages({root: box.home}, runtimePackages('auto'));
  box.write(`${path}/import.cjs`, 'module.exports = (specifier) => import(specifier);\n');
  return box;
}

/** A hub with these files, by `OWNER/REPOSITORY/FILE`. Like a mirror, it refuses every other repository. */
export async function startHub(files) {
  const requests = [];
  const server = createServer(({method, url}, response) => {
    const name = url.slice(1).replace('/resolve/main/', '/');
    requests.push(`${method} ${name}`);
    const repository = name.split('/', 2).join('/');
    const file = files[name];
    if (!file)
      return response.writeHead(Object.keys(files).some((known) => known.startsWith(repository)) ? 404 : 403).end();
    response.writeHead(200, {'content-length': file.claimedBytes ?? Buffer.byteLength(file), etag: '"one"'});
    response.end(method === 'HEAD' ? undefined : file);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return {url: `http://127.0.0.1:${server.address().port}`, requests};
}

export const WIDTH = 64;
export const HEAD_SIZE = 32;

/** The number at one place of a tensor. Each row has a size of its own, and bfloat16 holds them all exactly. */
export const weightAt = (index) => ((((index * 7) % 31) - 15) * (1 + (Math.floor(index / WIDTH) % 8))) / 256;

function safetensors(shapes) {
  const header = {__metadata__: {format: 'pt'}};
  const parts = [];
  let offset = 0;
  for (const [name, shape] of Object.entries(shapes)) {
    const values = Float32Array.from({length: shape.reduce((a, b) => a * b)}, (_, index) => weightAt(index));
    const bytes = Buffer.from(Uint16Array.from(new Uint32Array(values.buffer), (bits) => bits >>> 16).buffer);
    header[name] = {dtype: 'BF16', shape, data_offsets: [offset, offset + bytes.length]};
    offset += bytes.length;
    parts.push(bytes);
  }
  const json = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, ...parts]);
}

/** The files of a very small model, in two shards. */
export function tinyRepository(repository, config = {}) {
  const files = {
    'config.json': JSON.stringify({
      model_type: 'llama',
      num_hidden_layers: 1,
      max_position_embeddings: 512,
      hidden_size: WIDTH,
      intermediate_size: WIDTH,
      vocab_size: 5,
      num_attention_heads: WIDTH / HEAD_SIZE,
      rms_norm_eps: 1e-5,
      eos_token_id: 3,
      ...config,
    }),
    'tokenizer_config.json': JSON.stringify({chat_template: '{{ messages }}'}),
    'tokenizer.json': JSON.stringify({
      model: {type: 'BPE', vocab: {a: 0, é: 1, aé: 2}, merges: [['a', 'é']]},
      added_tokens: [{id: 3, content: '<end>', special: true}],
      pre_tokenizer: {pretokenizers: [{type: 'Digits'}, {type: 'ByteLevel'}]},
      post_processor: null,
    }),
    'model.safetensors.index.json': JSON.stringify({weight_map: {a: 'model-1.safetensors', b: 'model-2.safetensors'}}),
    'model-1.safetensors': safetensors({'model.embed_tokens.weight': [5, WIDTH], 'model.norm.weight': [WIDTH]}),
    'model-2.safetensors': safetensors({
      'model.layers.0.self_attn.q_proj.weight': [WIDTH, WIDTH],
      'model.layers.0.self_attn.v_proj.weight': [WIDTH, WIDTH],
    }),
  };
  return Object.fromEntries(Object.entries(files).map(([name, content]) => [`${repository}/${name}`, content]));
}
