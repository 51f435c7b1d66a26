import {Flags} from '@oclif/core';
import {type Audio, HermesError, type Recognizer} from 'hermes/kit';
import {describeError, ExitCode} from 'hermes/shared';
import {Recording} from '../../audio/microphone.ts';
import {levelOf, resample, SPEECH_RATE, secondsOf} from '../../audio/pcm.ts';
import {play} from '../../audio/player.ts';
import {rounded, VoiceCommand, yes} from '../../command.ts';
import {voiceSettings} from '../../settings.ts';

const SENTENCE = 'This is a test of the voice. The weather is nice today.';

const wordsOf = (text: string): string[] => text.toLowerCase().match(/\p{L}+/gu) ?? [];

export default class VoiceTest extends VoiceCommand {
  static override summary = 'Check the speech providers, the speaker and the microphone.';
  static override examples = ['<%= config.bin %> voice test', '<%= config.bin %> voice test --no-devices'];
  static override flags = {
    devices: Flags.boolean({summary: 'Also play and record.', default: true, allowNo: true}),
    yes,
  };

  readonly #checks: {name: string; ok: boolean; message: string; suggestion?: string | null}[] = [];

  async run() {
    const {flags} = await this.parse(VoiceTest);
    const api = await this.host.api();
    const signal = this.interrupts();
    let audio: Audio | undefined;

    await this.#check('text to speech', async () => {
      const {name, provider} = await this.prepare('tts', flags);
      audio = await provider.synthesize(SENTENCE, signal);
      return `${name} made ${rounded(secondsOf(audio))} s of speech.`;
    });
    await this.#check('speech to text', async () => {
      const {name, provider} = await this.prepare('stt', flags);
      return `${name} heard "${await readBack(provider, required(audio), signal)}"`;
    });
    if (flags.devices) {
      await this.#check('speaker', async () => {
        await play(api, required(audio), signal);
        return 'The speech was played.';
      });
      await this.#check('microphone', async () => this.#listen(new Recording(api), signal));
    }
    const ok = this.#checks.every((check) => check.ok);
    if (!ok) process.exitCode = ExitCode.failed;
    return {ok, checks: this.#checks};
  }

  async #check(name: string, attempt: () => Promise<string>): Promise<void> {
    const check = await attempt().then(
      (message) => ({name, ok: true, message, suggestion: null}),
      (error) => ({name, ok: false, ...describeError(error)}),
    );
    this.interrupts().throwIfAborted();
    this.#checks.push(check);
    this.log(`${check.ok ? '✓' : '✗'} ${name}: ${check.message}${check.suggestion ? `\n  ${check.suggestion}` : ''}`);
  }

  async #listen(recording: Recording, signal: AbortSignal): Promise<string> {
    this.note('Say something…');
    signal.addEventListener('abort', () => recording.stop());
    const speech = await recording.speech();
    recording.stop();
    await recording.closed;
    const level = Math.round(Math.max(0, ...recording.frames.map(levelOf)));
    if (speech) return `A voice was heard, at a level of ${level}.`;
    throw new HermesError('no_speech', `No voice was heard; the level was ${level}.`, {
      suggestion: `Check that the microphone is not muted, or lower ${voiceSettings.silenceLevel.key}.`,
    });
  }
}

function required(audio: Audio | undefined): Audio {
  if (audio) return audio;
  throw new HermesError('not_checked', 'Not checked, for want of speech to check it with.');
}

async function readBack(recognizer: Recognizer, audio: Audio, signal: AbortSignal): Promise<string> {
  const heard = await recognizer.transcribe([resample(audio, SPEECH_RATE)], {language: 'en', signal});
  const said = wordsOf(SENTENCE);
  if (said.filter((word) => wordsOf(heard).includes(word)).length >= said.length / 2) return heard;
  throw new HermesError('misheard', `"${SENTENCE}" was heard as "${heard}".`);
}
