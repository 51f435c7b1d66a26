// The header of a GGUF file, version 3: https://github.com/ggml-org/ggml/blob/master/docs/gguf.md

const ALIGNMENT = 32;
const VALUE_TYPES = {uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9};

const uint32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const uint64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);

/** One buffer for them all, since a vocabulary has hundreds of thousands. */
function strings(texts: readonly string[]): Buffer {
  const bytes = Buffer.alloc(texts.reduce((sum, text) => sum + 8 + Buffer.byteLength(text), 0));
  let offset = 0;
  for (const text of texts) {
    const length = bytes.write(text, offset + 8);
    bytes.writeUInt32LE(length, offset);
    offset += 8 + length;
  }
  return bytes;
}

const tagged = (type: keyof typeof VALUE_TYPES, ...parts: Buffer[]) =>
  Buffer.concat([uint32(VALUE_TYPES[type]), ...parts]);

/** Metadata values, each with its type in front. */
export const value = {
  integer: (number: number) => tagged('uint32', uint32(number)),
  float: (number: number) => tagged('float32', Buffer.from(Float32Array.of(number).buffer)),
  flag: (isOn: boolean) => tagged('bool', Buffer.of(Number(isOn))),
  text: (text: string) => tagged('string', strings([text])),
  texts: (texts: readonly string[]) => tagged('array', tagged('string', uint64(texts.length), strings(texts))),
  integers: (numbers: readonly number[]) =>
    tagged('array', tagged('int32', uint64(numbers.length), Buffer.from(Int32Array.from(numbers).buffer))),
};

export type Metadata = Record<string, Buffer>;

export interface TensorInfo {
  name: string;
  /** Outermost dimension first. */
  shape: readonly number[];
  /** ggml's number for the way in which it is stored. */
  type: number;
  bytes: number;
}

/** What follows the header, and each tensor, of this size. */
export const padding = (bytes: number) => Buffer.alloc((ALIGNMENT - (bytes % ALIGNMENT)) % ALIGNMENT);

export function ggufHeader(metadata: Metadata, tensors: readonly TensorInfo[]): Buffer {
  const entries = Object.entries(metadata);
  const parts: Buffer[] = [Buffer.from('GGUF'), uint32(3), uint64(tensors.length), uint64(entries.length)];
  for (const [key, encoded] of entries) parts.push(strings([key]), encoded);
  let offset = 0;
  for (const {name, shape, type, bytes} of tensors) {
    parts.push(strings([name]), uint32(shape.length), ...shape.toReversed().map(uint64), uint32(type), uint64(offset));
    offset += bytes + padding(bytes).length;
  }
  const header = Buffer.concat(parts);
  return Buffer.concat([header, padding(header.length)]);
}
