import {type FileHandle, open, rename, rm} from 'node:fs/promises';
import {basename} from 'node:path';
import {type FetchOptions, HermesError} from 'hermes/kit';
import type {Blueprint} from './blueprint.ts';
import {ggufHeader, padding, type TensorInfo} from './gguf.ts';
import {EIGHT_BITS, FLOAT32, type Storage} from './quantize.ts';
import {readTensors, type SourceTensor} from './safetensors.ts';

const TENSOR_NAMES: Record<string, string> = {
  'model.embed_tokens': 'token_embd',
  'model.norm': 'output_norm',
  lm_head: 'output',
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

interface PlannedTensor extends TensorInfo {
  source: SourceTensor;
  storage: Storage;
  isRotary: boolean;
}

const product = (numbers: readonly number[]) => numbers.reduce((result, number) => result * number, 1);

function planTensor(source: SourceTensor, blueprint: Blueprint): PlannedTensor {
  const {shape} = source;
  const [, layer, part = ''] = /^(?:model\.layers\.(\d+)\.)?(.+)\.weight$/.exec(source.name) ?? [];
  const name = TENSOR_NAMES[part];
  if (!name)
    throw new HermesError('unsupported_model', `The model has a tensor that Hermes does not know: ${source.name}.`);
  const storage = shape.length === 1 ? FLOAT32 : layer ? blueprint.storage : EIGHT_BITS;
  return {
    name: `${layer ? `blk.${layer}.` : ''}${name}.weight`,
    shape,
    type: storage.type,
    bytes: storage.bytesFor(product(shape)),
    source,
    storage,
    isRotary: name === 'attn_q' || name === 'attn_k',
  };
}

/** Transformers keeps the two halves of a rotary head's rows apart, and llama.cpp interleaves them. */
function interleaveRows(head: Float32Array, rows: number): Float32Array {
  const width = head.length / rows;
  const result = new Float32Array(head.length);
  for (let row = 0; row < rows; row++) {
    const source = (row >> 1) + (row % 2) * (rows / 2);
    result.set(head.subarray(source * width, (source + 1) * width), row * width);
  }
  return result;
}

/** The file's bytes, as many rows at a time as one attention head has, so that little is ever in memory. */
async function* ggufPieces(tensors: PlannedTensor[], {metadata, headSize}: Blueprint): AsyncGenerator<Uint8Array> {
  yield ggufHeader(metadata, tensors);
  for (const {source, shape, storage, isRotary, bytes} of tensors) {
    const total = product(shape);
    const step = headSize * (shape.at(-1) ?? 1);
    for (let first = 0; first < total; first += step) {
      const values = await source.read(first, Math.min(step, total - first));
      yield storage.encode(isRotary ? interleaveRows(values, headSize) : values);
    }
    yield padding(bytes);
  }
}

/** Writes safetensors files as one quantized GGUF file, which gets its name only once it is whole. */
export async function convert(
  shards: readonly string[],
  blueprint: Blueprint,
  path: string,
  {signal, onProgress}: Omit<FetchOptions, 'report'>,
): Promise<void> {
  const draft = `${path}.part`;
  const files: FileHandle[] = [];
  const opened = async (name: string, flags: string) => files[files.push(await open(name, flags)) - 1] as FileHandle;
  try {
    const sources: SourceTensor[] = [];
    for (const shard of shards) sources.push(...(await readTensors(await opened(shard, 'r'), basename(shard))));
    // Older checkpoints store the rotary frequencies, which llama.cpp works out itself.
    const tensors = sources.filter(({name}) => !name.endsWith('.inv_freq')).map((each) => planTensor(each, blueprint));
    const total = tensors.reduce((sum, {bytes}) => sum + bytes, 0);
    const output = await opened(draft, 'w');
    let written = 0;
    for await (const piece of ggufPieces(tensors, blueprint)) {
      signal.throwIfAborted();
      await output.appendFile(piece);
      written += piece.length;
      onProgress(Math.min(written, total), total);
    }
    // The sources are deleted next, so the result must survive a power cut.
    await output.sync();
    await rename(draft, path);
  } finally {
    await Promise.all(files.map((file) => file.close()));
    await rm(draft, {force: true});
  }
}
