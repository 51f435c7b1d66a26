import type {AudioStream, RecognitionOptions} from 'hermes/kit';
import {joinSamples, levelOf, SPEECH_RATE} from './pcm.ts';

const FRAME = SPEECH_RATE / 50;
const PAUSE = SPEECH_RATE * 0.3;
const SPEECH = {leastFrames: 5, leastLevel: 12, overNoise: 2};
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}，。！？]$/u;

/** Speech rises and falls; silence, hiss and hum do not. Differences between samples leave out rumble. */
export function hasSpeech(samples: Int16Array): boolean {
  const levels = Float32Array.from({length: Math.floor(samples.length / FRAME)}, (_, frame) => {
    let squares = 0;
    for (let index = frame * FRAME + 1; index < (frame + 1) * FRAME; index++) {
      squares += ((samples[index] ?? 0) - (samples[index - 1] ?? 0)) ** 2;
    }
    return Math.sqrt(squares / FRAME);
  }).sort();
  const noise = levels[Math.floor(levels.length / 10)] ?? 0;
  return (levels.at(-SPEECH.leastFrames) ?? 0) > Math.max(SPEECH.leastLevel, noise * SPEECH.overNoise);
}

/** The middle of the quietest moment in the last half. */
function pauseIn(samples: Int16Array): number {
  let best = {level: Number.POSITIVE_INFINITY, at: samples.length};
  for (let end = samples.length; end > samples.length / 2 && best.level > 0; end -= PAUSE / 6) {
    const level = levelOf(samples.subarray(end - PAUSE, end));
    if (level < best.level) best = {level, at: end - PAUSE / 2};
  }
  return best.at;
}

/** Cuts sound at its pauses into pieces of at most `seconds`, each as soon as it is whole. */
async function* passages(audio: AudioStream, seconds: number): AsyncGenerator<Int16Array> {
  const most = seconds * SPEECH_RATE;
  let parts: Int16Array[] = [];
  let length = 0;
  for await (const chunk of audio) {
    parts.push(chunk);
    length += chunk.length;
    if (length <= most) continue;
    let rest = joinSamples(parts);
    while (rest.length > most) {
      const end = pauseIn(rest.subarray(0, most));
      yield rest.subarray(0, end);
      rest = rest.subarray(end);
    }
    [parts, length] = [[rest], rest.length];
  }
  yield joinSamples(parts);
}

/** For a recogniser that takes a limited length at once. It never gets a passage without speech, to invent words for. */
export async function transcribeInPassages(
  audio: AudioStream,
  {seconds, signal, onPartial}: RecognitionOptions & {seconds: number},
  recognise: (passage: Int16Array) => Promise<string>,
): Promise<string> {
  let text = '';
  for await (const passage of passages(audio, seconds)) {
    signal.throwIfAborted();
    if (!hasSpeech(passage)) continue;
    text = `${text}${UNSPACED.test(text.slice(-2)) ? '' : ' '}${(await recognise(passage)).trim()}`.trim();
    onPartial?.(text);
  }
  return text;
}
