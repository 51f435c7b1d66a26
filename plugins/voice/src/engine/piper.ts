import type {Audio} from 'hermes/kit';
import {runProcess} from 'hermes/kit';
import {toSample} from '../audio/pcm.ts';
import {integers, type Onnx, openSession, readJson} from './onnx.ts';

export type PiperFiles = Record<'model' | 'config', string>;

export interface PiperConfig {
  audio: {sample_rate: number};
  espeak: {voice: string};
  inference: {noise_scale: number; length_scale: number; noise_w: number};
  phoneme_id_map: Record<string, number[]>;
}

export interface Phonemizer {
  phonemize(text: string, language: string): Promise<string[]>;
}

const PAUSE_SECONDS = 0.15;

/** The phonemizer package holds espeak-ng with its English data alone. */
const ESPEAK_MS = 30_000;

export const isEnglish = ({espeak}: PiperConfig) => /^en(-|$)/.test(espeak.voice);

/** A Piper voice: a VITS model that reads espeak-ng's phonemes. */
export async function loadPiper(onnx: Onnx, files: PiperFiles, phonemizer: () => Phonemizer) {
  const config = readJson<PiperConfig>(files.config);
  const {audio, espeak, inference, phoneme_id_map: idsOf} = config;
  const session = await openSession(onnx, files.model);

  async function phonemesOf(text: string): Promise<string> {
    if (isEnglish(config)) return (await phonemizer().phonemize(text, espeak.voice)).join(' ');
    const args = ['-q', '--ipa', '-b', '1', '-v', espeak.voice, '--stdin'];
    const env = process.env as Record<string, string>;
    const {exitCode, stopped, stdout, stderr} = await runProcess('espeak-ng', args, {
      cwd: '/',
      env,
      input: text,
      timeoutMs: ESPEAK_MS,
    });
    if (exitCode !== 0) throw new Error(`espeak-ng ${stopped ? 'took too long' : `failed: ${stderr.head.trim()}`}`);
    // It marks a switch to another language like (en).
    return stdout.head.replace(/\([a-z-]+\)/g, '');
  }

  return async (sentence: string): Promise<Audio> => {
    let phonemes = '';
    // espeak-ng drops punctuation, which the voice needs for its pauses and pitch.
    for (const clause of sentence.split(/(?<=[,;:.!?])\s+|(?<=[，；：。！？])/)) {
      const mark = /[,;:.!?]$/.exec(clause.normalize('NFKC'))?.[0] ?? '';
      phonemes += `${(await phonemesOf(clause)).trim().replace(/\s+/g, ' ')}${mark} `;
    }
    const known = [...phonemes.trim().normalize('NFD')].filter((phoneme) => idsOf[phoneme]);
    const ids = [...['^', ...known].flatMap((phoneme) => [phoneme, '_']), '$'].flatMap((each) => idsOf[each] ?? []);
    const scales = Float32Array.of(inference.noise_scale, inference.length_scale, inference.noise_w);
    const inputs = {
      input: integers(onnx, ids),
      input_lengths: integers(onnx, [ids.length], [1]),
      scales: new onnx.Tensor('float32', scales, [3]),
      ...(session.inputNames.includes('sid') && {sid: integers(onnx, [0], [1])}),
    };
    const wave = (await session.run(inputs, ['output'])).output?.data ?? new Float32Array();
    const gain = 30_000 / wave.reduce((peak, value) => Math.max(peak, Math.abs(value)), 0.1);
    const samples = new Int16Array(wave.length + Math.round(audio.sample_rate * PAUSE_SECONDS));
    for (const [index, value] of wave.entries()) samples[index] = toSample(value * gain);
    return {samples, rate: audio.sample_rate};
  };
}
