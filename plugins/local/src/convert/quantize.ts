/** One of ggml's ways to store numbers. */
export interface Storage {
  type: number;
  bytesFor(count: number): number;
  encode(values: Float32Array): Uint8Array;
}

/** Each block holds this many small integers, after one half-precision scale. */
export const BLOCK = 32;

const scratch = new DataView(new ArrayBuffer(4));

function toHalf(number: number): number {
  const sign = number < 0 ? 0x8000 : 0;
  const size = Math.min(Math.abs(number), 65504);
  if (size < 2 ** -14) return sign | Math.round(size * 2 ** 24);
  scratch.setFloat32(0, size);
  return sign | ((scratch.getUint32(0) - 0x38000000 + 0x1000) >>> 13);
}

export function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  const size = exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25);
  return bits & 0x8000 ? -size : size;
}

/** The value of a block that is furthest from zero, with its sign. */
function extreme(values: Float32Array, start: number): number {
  let furthest = 0;
  let size = 0;
  for (let index = start; index < start + BLOCK; index++) {
    const value = values[index] as number;
    if (Math.abs(value) > size) {
      size = Math.abs(value);
      furthest = value;
    }
  }
  return furthest;
}

export const FLOAT32: Storage = {
  type: 0,
  bytesFor: (count) => count * 4,
  encode: (values) => new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
};

export const FOUR_BITS: Storage = {
  type: 2,
  bytesFor: (count) => (count / BLOCK) * 18,
  encode(values) {
    const bytes = Buffer.allocUnsafe(this.bytesFor(values.length));
    for (let start = 0, at = 0; start < values.length; start += BLOCK, at += 18) {
      const scale = extreme(values, start) / -8;
      const inverse = scale === 0 ? 0 : 1 / scale;
      bytes.writeUInt16LE(toHalf(scale), at);
      for (let index = 0; index < 16; index++) {
        const low = ((values[start + index] as number) * inverse + 8.5) | 0;
        const high = ((values[start + index + 16] as number) * inverse + 8.5) | 0;
        // Subtracting the fifth bit turns 16 into 15 without a branch.
        bytes[at + 2 + index] = (low - (low >> 4)) | ((high - (high >> 4)) << 4);
      }
    }
    return bytes;
  },
};

export const EIGHT_BITS: Storage = {
  type: 8,
  bytesFor: (count) => (count / BLOCK) * 34,
  encode(values) {
    const bytes = Buffer.allocUnsafe(this.bytesFor(values.length));
    for (let start = 0, at = 0; start < values.length; start += BLOCK, at += 34) {
      const scale = Math.abs(extreme(values, start)) / 127;
      const inverse = scale === 0 ? 0 : 1 / scale;
      bytes.writeUInt16LE(toHalf(scale), at);
      for (let index = 0; index < BLOCK; index++) {
        bytes[at + 2 + index] = (((values[start + index] as number) * inverse + 128.5) | 0) - 128;
      }
    }
    return bytes;
  },
};
