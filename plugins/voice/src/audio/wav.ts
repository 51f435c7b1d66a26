import type {Audio} from 'hermes/kit';
import {bytesOf, toSample} from './pcm.ts';

const INTEGER = 1;
const FLOAT = 3;
const EXTENSIBLE = 0xfffe;
const RATES = {least: 4000, most: 384_000};

/** By format and bytes a sample; each gives a value on the 16-bit scale. */
const READERS: Record<string, (view: DataView, offset: number) => number> = {
  [`${INTEGER}/1`]: (view, offset) => (view.getUint8(offset) - 128) * 256,
  [`${INTEGER}/2`]: (view, offset) => view.getInt16(offset, true),
  [`${INTEGER}/3`]: (view, offset) => view.getInt16(offset + 1, true),
  [`${INTEGER}/4`]: (view, offset) => view.getInt16(offset + 2, true),
  [`${FLOAT}/4`]: (view, offset) => view.getFloat32(offset, true) * 32768,
  [`${FLOAT}/8`]: (view, offset) => view.getFloat64(offset, true) * 32768,
};

function chunksOf(file: Buffer): {format?: Buffer; data?: Buffer} {
  const chunks: {format?: Buffer; data?: Buffer} = {};
  for (let offset = 12; offset + 8 <= file.length && !(chunks.format && chunks.data); ) {
    const name = file.toString('latin1', offset, offset + 4);
    // A program that wrote to a pipe, or was cut off, has left the size at nothing or at too much.
    const size = file.readUInt32LE(offset + 4) || (name === 'data' ? file.length : 0);
    const body = file.subarray(offset + 8, offset + 8 + size);
    if (name === 'fmt ') chunks.format = body;
    if (name === 'data') chunks.data = body;
    offset += 8 + size + (size % 2);
  }
  return chunks;
}

/** Mixes the channels. Undefined for anything but an uncompressed WAV file. */
export function decodeWav(file: Buffer): Audio | undefined {
  if (!/^RIFF.{4}WAVE$/s.test(file.toString('latin1', 0, 12))) return undefined;
  const {format, data} = chunksOf(file);
  if (!format || format.length < 16 || !data) return undefined;
  const kind = format.readUInt16LE(format.readUInt16LE(0) === EXTENSIBLE && format.length >= 26 ? 24 : 0);
  const [channels, rate, frameBytes] = [format.readUInt16LE(2), format.readUInt32LE(4), format.readUInt16LE(12)];
  const width = frameBytes / channels;
  const read = READERS[`${kind}/${width}`];
  if (!read || rate < RATES.least || rate > RATES.most) return undefined;

  const view = new DataView(data.buffer, data.byteOffset, data.length);
  const samples = new Int16Array(Math.floor(data.length / frameBytes));
  for (let frame = 0; frame < samples.length; frame++) {
    let sum = 0;
    for (let channel = 0; channel < channels; channel++) sum += read(view, frame * frameBytes + channel * width);
    samples[frame] = toSample(sum / channels);
  }
  return {samples, rate};
}

export function encodeWav({samples, rate}: Audio): Buffer<ArrayBuffer> {
  const header = Buffer.from('RIFF....WAVEfmt ....................data....', 'latin1');
  header.writeUInt32LE(36 + samples.byteLength, 4);
  header.writeUInt32LE(16, 16);
  header.writeUInt16LE(INTEGER, 20);
  header.writeUInt16LE(1, 22);
  header.writeUInt32LE(rate, 24);
  header.writeUInt32LE(rate * 2, 28);
  header.writeUInt16LE(2, 32);
  header.writeUInt16LE(16, 34);
  header.writeUInt32LE(samples.byteLength, 40);
  return Buffer.concat([header, bytesOf(samples)]);
}
