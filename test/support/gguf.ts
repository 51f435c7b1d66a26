import {closeSync, openSync, readdirSync, readFileSync, readSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import type {Json} from './wire.ts';

const ALIGNMENT = 32;
const VALUE = {uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9};
const TENSOR = {float32: 0, bfloat16: 30};
const TOKEN = {normal: 1, control: 3, added: 4};
/** llama.cpp's names for the rules that split text before it is tokenized, by architecture. */
const SPLITTERS: Json = {llama: 'smollm', smollm3: 'llama-bpe'};

const TENSOR_NAMES = {
  'model.embed_tokens': 'token_embd',
  'model.norm': 'output_norm',
  lm_head: 'output',
  'model.layers': 'blk',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  'self_attn.q_proj': 'attn_q',
  'self_attn.k_proj': 'attn_k',
  'self_attn.v_proj': 'attn_v',
  'self_attn.o_proj': 'attn_output',
  'mlp.gate_proj': 'ffn_gate',
  'mlp.up_proj': 'ffn_up',
  'mlp.down_proj': 'ffn_down',
};

const uint32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const uint64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const string = (text: string) => Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)]);
const padding = (size: number) => Buffer.alloc((ALIGNMENT - (size % ALIGNMENT)) % ALIGNMENT);

const integer = (value: number) => [uint32(VALUE.uint32), uint32(value)];
const float = (value: number) => [uint32(VALUE.float32), Buffer.from(Float32Array.of(value).buffer)];
const text = (value: string) => [uint32(VALUE.string), string(value)];
const list = (type: number, items: Buffer[]) => [
  uint32(VALUE.array),
  uint32(type),
  uint64(items.length),
  Buffer.concat(items),
];

function metadata(config: Json, tokenizer: Json, chatTemplate: string) {
  const tokens: string[] = [];
  for (const [token, id] of Object.entries<number>(tokenizer.model.vocab)) tokens[id] = token;
  const kinds = new Map();
  for (const {id, content, special} of tokenizer.added_tokens) {
    tokens[id] = content;
    kinds.set(id, special ? TOKEN.control : TOKEN.added);
  }
  const merges = tokenizer.model.merges.map((merge: string | string[]) => string([merge].flat().join(' ')));
  const types = tokens.map((_, id) => uint32(kinds.get(id) ?? TOKEN.normal));
  const architecture = config.model_type;
  return {
    'general.architecture': text(architecture),
    [`${architecture}.block_count`]: integer(config.num_hidden_layers),
    [`${architecture}.context_length`]: integer(config.max_position_embeddings),
    [`${architecture}.embedding_length`]: integer(config.hidden_size),
    [`${architecture}.feed_forward_length`]: integer(config.intermediate_size),
    [`${architecture}.attention.head_count`]: integer(config.num_attention_heads),
    [`${architecture}.attention.head_count_kv`]: integer(config.num_key_value_heads),
    [`${architecture}.attention.layer_norm_rms_epsilon`]: float(config.rms_norm_eps),
    [`${architecture}.rope.freq_base`]: float(config.rope_theta),
    'tokenizer.ggml.model': text('gpt2'),
    'tokenizer.ggml.pre': text(SPLITTERS[architecture]),
    'tokenizer.ggml.tokens': list(VALUE.string, tokens.map(string)),
    'tokenizer.ggml.token_type': list(VALUE.int32, types),
    'tokenizer.ggml.merges': list(VALUE.string, merges),
    'tokenizer.ggml.bos_token_id': integer(config.bos_token_id),
    'tokenizer.ggml.eos_token_id': integer(config.eos_token_id),
    'tokenizer.ggml.add_bos_token': [uint32(VALUE.bool), Buffer.of(0)],
    'tokenizer.chat_template': text(chatTemplate),
  };
}

/** Transformers keeps the two halves of each rotary head apart, and llama.cpp interleaves them. */
function interleaveRotaryRows(data: Buffer, rows: number, headSize: number) {
  const rowBytes = data.length / rows;
  const result = Buffer.allocUnsafe(data.length);
  for (let row = 0; row < rows; row++) {
    const inHead = row % headSize;
    const source = row - inHead + (inHead >> 1) + (inHead % 2) * (headSize / 2);
    data.copy(result, row * rowBytes, source * rowBytes, (source + 1) * rowBytes);
  }
  return result;
}

function widenToFloat32(data: Buffer) {
  return Buffer.from(
    Uint32Array.from({length: data.length / 2}, (_, index) => data.readUInt16LE(index * 2) << 16).buffer,
  );
}

function readPart(path: string, position: number, size: number) {
  const source = openSync(path, 'r');
  const data = Buffer.allocUnsafe(size);
  const length = readSync(source, data, 0, size, position);
  closeSync(source);
  if (length !== size) throw new Error(`${path} is cut short`);
  return data;
}

function tensorsOf(path: string) {
  const headerSize = Number(readPart(path, 0, 8).readBigUInt64LE());
  const {__metadata__, ...tensors} = JSON.parse(readPart(path, 8, headerSize).toString());
  return Object.entries<Json>(tensors).map(([name, {shape, dtype, data_offsets}]) => {
    if (dtype !== 'BF16') throw new Error(`${name} is ${dtype}, not BF16`);
    const [start, end] = data_offsets;
    return {name, shape, size: end - start, read: () => readPart(path, 8 + headerSize + start, end - start)};
  });
}

/** Writes a SmolLM2 or SmolLM3 model, downloaded into `folder` as bfloat16 safetensors, as a GGUF file. */
export function convertToGguf(folder: string, output: string, chatTemplate: string) {
  const [config, tokenizer] = ['config', 'tokenizer'].map((name) =>
    JSON.parse(readFileSync(join(folder, `${name}.json`), 'utf8')),
  );
  const shards = readdirSync(folder).filter((name) => name.endsWith('.safetensors'));
  const tensors = shards.flatMap((name) => tensorsOf(join(folder, name)));

  const entries = Object.entries(metadata(config, tokenizer, chatTemplate));
  const header: Buffer[] = [Buffer.from('GGUF'), uint32(3), uint64(tensors.length), uint64(entries.length)];
  for (const [key, value] of entries) header.push(string(key), ...value);
  let offset = 0;
  for (const {name, shape, size} of tensors) {
    const isNorm = shape.length === 1;
    const renamed = Object.entries(TENSOR_NAMES).reduce((result, [from, to]) => result.replace(from, to), name);
    header.push(string(renamed), uint32(shape.length), ...shape.toReversed().map(uint64));
    header.push(uint32(isNorm ? TENSOR.float32 : TENSOR.bfloat16), uint64(offset));
    const written = isNorm ? size * 2 : size;
    offset += written + padding(written).length;
  }

  const target = openSync(output, 'w');
  const write = (data: Buffer) => writeFileSync(target, Buffer.concat([data, padding(data.length)]));
  write(Buffer.concat(header));
  for (const {name, shape, read} of tensors) {
    if (shape.length === 1) write(widenToFloat32(read()));
    else if (/[qk]_proj/.test(name))
      write(interleaveRotaryRows(read(), shape[0], config.hidden_size / config.num_attention_heads));
    else write(read());
  }
  closeSync(target);
}
