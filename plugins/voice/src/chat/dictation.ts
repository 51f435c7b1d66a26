import {join} from 'node:path';
import {HermesError, type PluginApi, type RecognitionOptions, type Recognizer, writeFileAtomic} from 'hermes/kit';
import {describeError, shellQuote, tail} from 'hermes/shared';
import {Recording} from '../audio/microphone.ts';
import {joinSamples, SPEECH_RATE} from '../audio/pcm.ts';
import {encodeWav} from '../audio/wav.ts';

const METER_CELLS = 12;
const METER_RANGE_DB = 60;
const SHOWN_CHARACTERS = 24;

function meter(level: number): string {
  const decibels = 20 * Math.log10(Math.max(1, level) / 32768);
  const lit = Math.round(METER_CELLS * Math.max(0, 1 + decibels / METER_RANGE_DB));
  return '█'.repeat(lit).padEnd(METER_CELLS, '░');
}

/** One recording, and its way into words. */
export class Dictation {
  readonly recording: Recording;
  readonly #api: PluginApi;
  #partial = '';

  /** Opens the microphone. */
  constructor(api: PluginApi) {
    this.#api = api;
    this.recording = new Recording(api);
  }

  /** A line for the screen. */
  status(key: string): string {
    const {isOpen, level, seconds} = this.recording;
    const words = tail(this.#partial, SHOWN_CHARACTERS);
    if (!isOpen) return `… Transcribing · Esc cancels ${words}`;
    return `● Recording ${meter(level)} ${Math.floor(seconds)}s · ${key} stops, Esc cancels ${words}`;
  }

  /** The microphone is closed by the time this settles. */
  async words(recognizer: Recognizer, {language, signal}: RecognitionOptions): Promise<string> {
    const {recording} = this;
    signal.addEventListener('abort', () => recording.stop());
    // The model loads while the user speaks. If it cannot, transcribing says so.
    recognizer.warmUp?.().catch(() => {});
    const onPartial = (text: string) => {
      this.#partial = text;
    };
    try {
      const speech = await recording.speech();
      return speech ? (await recognizer.transcribe(speech, {language, signal, onPartial})).trim() : '';
    } catch (error) {
      throw signal.aborted || !recording.hasVoice ? error : this.#keep(error);
    } finally {
      recording.stop();
      await recording.closed;
    }
  }

  /** What was said is not lost with the provider. */
  #keep(cause: unknown): HermesError {
    const path = join(this.#api.profile.stateHome, 'cache', 'last-recording.wav');
    writeFileAtomic(path, encodeWav({samples: joinSamples(this.recording.frames), rate: SPEECH_RATE}), {mode: 0o600});
    const {code, message, suggestion} = describeError(cause);
    const retry = `The recording is kept: hermes voice transcribe ${shellQuote(path)}`;
    return new HermesError(code, message, {suggestion: [suggestion, retry].filter(Boolean).join(' '), cause});
  }
}
