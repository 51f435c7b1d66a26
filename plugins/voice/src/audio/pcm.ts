import type {Audio} from 'hermes/kit';

/** The rate of everything that is recognised. */
export const SPEECH_RATE = 16_000;

export const secondsOf = ({samples, rate}: Audio) => samples.length / rate;

export const toSample = (value: number) => Math.max(-32768, Math.min(32767, Math.round(value)));

export const bytesOf = (samples: Int16Array) => Buffer.from(samples.buffer, samples.byteOffset, samples.byteLength);

/** A copy, since a buffer may start at an odd address. */
export const samplesOf = (bytes: Uint8Array) =>
  new Int16Array(new Uint8Array(bytes.subarray(0, bytes.length & ~1)).buffer);

export function joinSamples(parts: readonly Int16Array[]): Int16Array {
  const whole = new Int16Array(parts.reduce((length, part) => length + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

/** The root mean square, without the constant offset that cheap microphones add. */
export function levelOf(samples: Int16Array): number {
  let sum = 0;
  let squares = 0;
  for (let index = 0; index < samples.length; index++) {
    const sample = samples[index] as number;
    sum += sample;
    squares += sample * sample;
  }
  const count = samples.length || 1;
  return Math.sqrt(Math.max(0, squares / count - (sum / count) ** 2));
}

const ZERO_CROSSINGS = 8;
const PHASES = 128;

/** Interpolates with a windowed sinc, which also removes what the new rate cannot hold. */
export function resample({samples, rate}: Audio, newRate: number): Int16Array {
  if (rate === newRate) return samples;
  const step = rate / newRate;
  const cutoff = Math.min(1, 1 / step);
  const reach = Math.ceil(ZERO_CROSSINGS / cutoff);
  const kernels = Array.from({length: PHASES}, (_, phase) =>
    Float32Array.from({length: 2 * reach}, (_, tap) => {
      const angle = Math.PI * (tap - reach + 1 - phase / PHASES);
      return (angle === 0 ? cutoff : Math.sin(angle * cutoff) / angle) * (0.5 + 0.5 * Math.cos(angle / reach));
    }),
  );
  const result = new Int16Array(Math.floor(samples.length / step));
  for (let index = 0; index < result.length; index++) {
    const position = index * step;
    const kernel = kernels[Math.floor((position % 1) * PHASES)] as Float32Array;
    const first = Math.floor(position) - reach + 1;
    const taps = Math.min(kernel.length, samples.length - first);
    let sum = 0;
    for (let tap = Math.max(0, -first); tap < taps; tap++) sum += (samples[first + tap] ?? 0) * (kernel[tap] ?? 0);
    result[index] = toSample(sum);
  }
  return result;
}
