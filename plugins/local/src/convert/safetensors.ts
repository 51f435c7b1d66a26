import type {FileHandle} from 'node:fs/promises';
import {HermesError} from 'hermes/kit';
import {fromHalf} from './quantize.ts';

export interface SourceTensor {
  name: string;
  shape: number[];
  /** Reads `count` of its numbers, starting with number `first`. */
  read(first: number, count: number): Promise<Float32Array>;
}

type Header = Record<string, {dtype: string; shape: number[]; data_offsets: [number, number]}>;

/** The format's own bound. */
const LARGEST_HEADER = 100e6;

function widenBfloat16(data: ArrayBuffer): Float32Array {
  const halves = new Uint16Array(data);
  const wide = new Uint32Array(halves.length);
  for (let index = 0; index < halves.length; index++) wide[index] = (halves[index] as number) << 16;
  return new Float32Array(wide.buffer);
}

let halfValues: Float32Array | undefined;

function widenFloat16(data: ArrayBuffer): Float32Array {
  halfValues ??= Float32Array.from({length: 2 ** 16}, (_, bits) => fromHalf(bits));
  const halves = new Uint16Array(data);
  const wide = new Float32Array(halves.length);
  for (let index = 0; index < halves.length; index++) wide[index] = halfValues[halves[index] as number] as number;
  return wide;
}

const NUMBER_TYPES: Record<string, {bytes: number; widen(data: ArrayBuffer): Float32Array}> = {
  BF16: {bytes: 2, widen: widenBfloat16},
  F16: {bytes: 2, widen: widenFloat16},
  F32: {bytes: 4, widen: (data) => new Float32Array(data)},
};

/** The tensors of an open safetensors file. `label` names it in errors. */
export async function readTensors(file: FileHandle, label: string): Promise<SourceTensor[]> {
  const damaged = (reason: string) => new HermesError('invalid_model', `${label} cannot be converted: ${reason}.`);
  async function readBytes(position: number, length: number): Promise<ArrayBuffer> {
    const bytes = new Uint8Array(length);
    if ((await file.read(bytes, 0, length, position)).bytesRead < length) throw damaged('it is cut short');
    return bytes.buffer;
  }

  const headerBytes = Number(new DataView(await readBytes(0, 8)).getBigUint64(0, true));
  if (headerBytes > LARGEST_HEADER) throw damaged('it is not a safetensors file');
  const {__metadata__, ...header}: Header = JSON.parse(Buffer.from(await readBytes(8, headerBytes)).toString());
  return Object.entries(header).map(([name, {dtype, shape, data_offsets}]) => {
    const type = NUMBER_TYPES[dtype];
    if (!type) throw damaged(`${name} holds numbers of the type ${dtype}`);
    const start = 8 + headerBytes + data_offsets[0];
    return {
      name,
      shape,
      read: async (first, count) => type.widen(await readBytes(start + first * type.bytes, count * type.bytes)),
    };
  });
}
