import {type ChatControls, type PluginApi, type Synthesizer, UsageError} from 'hermes/kit';
import {describeError} from 'hermes/shared';
import {recorders} from '../audio/microphone.ts';
import {players} from '../audio/player.ts';
import {recordKeyOf} from '../record-key.ts';
import {PURPOSES, type Voice, voiceOf} from '../voice.ts';
import {Dictation} from './dictation.ts';
import {ReplySpeaker} from './replies.ts';

const METER_INTERVAL_MS = 80;

const explain = (error: unknown) => {
  const {message, suggestion} = describeError(error);
  return [message, suggestion].filter(Boolean).join(' ');
};

export async function openVoiceMode(api: PluginApi, chat: ChatControls | undefined): Promise<VoiceMode> {
  if (chat) return new VoiceMode(api, await voiceOf(api), chat);
  throw new UsageError('needs_chat', '/voice works only in the interactive chat.');
}

/** Voice in one chat. The microphone and the speaker are never open together, so the agent cannot hear itself. */
export class VoiceMode {
  readonly #api: PluginApi;
  readonly #voice: Voice;
  readonly #chat: ChatControls;
  readonly #replies: ReplySpeaker;
  readonly #keyLabel: string;
  readonly #closing = new AbortController();
  #isKeyOn = true;
  #isPreparingSpeech = false;
  #listening: {cancel: AbortController; dictation?: Dictation} | undefined;
  #listened: Promise<void> = Promise.resolve();

  constructor(api: PluginApi, voice: Voice, chat: ChatControls) {
    this.#api = api;
    this.#voice = voice;
    this.#chat = chat;
    this.#replies = new ReplySpeaker(api, {
      onEvent: (listener) => chat.onEvent(listener),
      synthesizer: () => this.#listened.then(() => this.#synthesizer()),
      onSpeaking: (isSpeaking) => chat.showLine('speech', isSpeaking ? '♪ Speaking · Esc stops' : undefined),
      onFailure: (error) => this.#giveUpSpeaking(error),
    });
    const {key} = recordKeyOf(api.profile);
    this.#keyLabel = key.replace(/\b\w/g, (letter) => letter.toUpperCase());
    chat.bindKey(key, () => this.#isKeyOn && this.toggleRecording());
    chat.bindKey('escape', () => this.#escape());
    api.onClose(() => {
      this.#closing.abort();
      return this.#turnOff();
    });
  }

  toggleRecording(): void {
    if (this.#listening) this.#listening.dictation?.recording.stop();
    else this.#listened = this.#listen();
  }

  /** A download is asked about with the first reply, not before the user has typed. */
  speakReplies(): void {
    this.#replies.turnOn();
    void this.#voice
      .status('tts')
      .then(async ({status}) => status === 'ready' && (await this.#synthesizer()).warmUp?.())
      .catch(() => {});
  }

  async command(args: string, signal: AbortSignal): Promise<string> {
    const word = args.trim().toLowerCase() || 'status';
    if (word === 'status') return this.#status();
    if (word === 'off') {
      await this.#turnOff();
      return 'Voice is off.';
    }
    if (word === 'tts' && this.#replies.isOn) {
      await this.#replies.turnOff();
      return 'Replies are no longer spoken.';
    }
    if (word !== 'on' && word !== 'tts') {
      throw new UsageError('unknown_subcommand', `/voice takes on, off, tts or status, not "${word}".`);
    }
    this.#isKeyOn ||= word === 'on';
    await this.#synthesizer(signal);
    this.speakReplies();
    return `Replies are spoken, and Esc stops them.${word === 'on' ? ` ${this.#keyLabel} records.` : ''}`;
  }

  get #session() {
    return this.#api.session(this.#chat.sessionId());
  }

  async #synthesizer(signal = this.#closing.signal): Promise<Synthesizer> {
    players(this.#api);
    this.#isPreparingSpeech = true;
    try {
      return await this.#voice.prepare('tts', {session: this.#session, signal});
    } finally {
      this.#isPreparingSpeech = false;
    }
  }

  #giveUpSpeaking(error: unknown): void {
    void this.#replies.turnOff();
    this.#session?.notice('warning', 'voice', `${explain(error)} Replies are not spoken until /voice tts.`);
  }

  /** False leaves the key to the chat. */
  #escape(): boolean {
    // A question about a download is the chat's to dismiss.
    if (this.#listening) {
      this.#listening.cancel.abort();
      return this.#listening.dictation !== undefined;
    }
    if (!this.#replies.isSpeaking || this.#isPreparingSpeech) return false;
    void this.#replies.hush();
    return true;
  }

  async #listen(): Promise<void> {
    const cancel = new AbortController();
    const {signal} = cancel;
    this.#listening = {cancel};
    let meter: NodeJS.Timeout | undefined;
    try {
      recorders(this.#api);
      const quiet = this.#replies.hush();
      const recognizer = await this.#voice.prepare('stt', {session: this.#session, signal});
      await quiet;
      signal.throwIfAborted();
      const dictation = new Dictation(this.#api);
      this.#listening.dictation = dictation;
      const show = () => this.#chat.showLine('recording', dictation.status(this.#keyLabel));
      show();
      meter = setInterval(show, METER_INTERVAL_MS);
      const words = await dictation.words(recognizer, {language: this.#voice.language(), signal});
      signal.throwIfAborted();
      if (words) this.#chat.insert(/\S$/.test(this.#chat.beforeCaret()) ? ` ${words}` : words);
      else this.#session?.notice('info', 'voice', 'No speech was heard. `hermes voice test` checks the microphone.');
    } catch (error) {
      if (!signal.aborted) this.#session?.notice('warning', 'voice', explain(error));
    } finally {
      clearInterval(meter);
      this.#listening = undefined;
      this.#chat.showLine('recording', undefined);
    }
  }

  async #turnOff(): Promise<void> {
    this.#isKeyOn = false;
    this.#listening?.cancel.abort();
    await Promise.all([this.#replies.turnOff(), this.#listening?.dictation?.recording.closed]);
    await this.#voice.release();
  }

  async #status(): Promise<string> {
    const device = (find: typeof players) => {
      try {
        return Array.from(find(this.#api), ([name]) => name).join(', ');
      } catch (error) {
        return explain(error);
      }
    };
    const providers = await Promise.all([this.#voice.status('stt'), this.#voice.status('tts')]);
    return [
      `Recording: ${this.#isKeyOn ? this.#keyLabel : 'off'}`,
      `Spoken replies: ${this.#replies.isOn ? 'on' : 'off'}`,
      ...providers.map(({direction, name, status, detail}) => `${PURPOSES[direction]}: ${name}, ${status} (${detail})`),
      `Microphone: ${device(recorders)}`,
      `Speaker: ${device(players)}`,
    ].join('\n');
  }
}
