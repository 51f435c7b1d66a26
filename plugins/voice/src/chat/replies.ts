import type {ChatControls, PluginApi, RuntimeEvent, Synthesizer} from 'hermes/kit';
import {SentenceSplitter} from '../sentences.ts';
import {Speech} from '../speech.ts';

interface Listener extends Pick<ChatControls, 'onEvent'> {
  /** Called for each reply, which waits for it. */
  synthesizer(): Promise<Synthesizer>;
  onSpeaking(isSpeaking: boolean): void;
  onFailure(error: unknown): void;
}

/** Speaks the replies of the chat's session while they stream. */
export class ReplySpeaker {
  readonly #api: PluginApi;
  readonly #listener: Listener;
  #unsubscribe: (() => void) | undefined;
  #splitter: SentenceSplitter | undefined;
  #speech: Speech | undefined;
  #lastSentence: Promise<void> | undefined;
  #quiet: Promise<unknown> = Promise.resolve();
  #isHushed = false;

  constructor(api: PluginApi, listener: Listener) {
    this.#api = api;
    this.#listener = listener;
  }

  get isOn(): boolean {
    return this.#unsubscribe !== undefined;
  }

  get isSpeaking(): boolean {
    return this.#lastSentence !== undefined;
  }

  /** Speaks from the next run on: in the middle of a reply there is no knowing what is code. */
  turnOn(): void {
    if (this.isOn) return;
    this.#isHushed = true;
    this.#unsubscribe = this.#listener.onEvent((event) => this.#receive(event));
  }

  turnOff(): Promise<unknown> {
    this.#unsubscribe?.();
    this.#unsubscribe = undefined;
    return this.hush();
  }

  /** Says no more of this run. Resolves once the room is quiet. */
  hush(): Promise<unknown> {
    this.#isHushed = true;
    this.#stop();
    return this.#quiet;
  }

  #stop(): void {
    this.#quiet = Promise.all([this.#quiet, this.#speech?.stop()]).then(() => {});
    this.#speech = undefined;
    this.#splitter = undefined;
    this.#setLastSentence(undefined);
  }

  #receive(event: RuntimeEvent): void {
    if (event.parent_session_id) return;
    if (event.type === 'run.start') this.#isHushed = false;
    if (this.#isHushed) return;
    if (event.type === 'run.start' || event.type === 'message.reset') this.#stop();
    if (event.type === 'run.complete' && event.response.status === 'interrupted') this.#stop();
    if (event.type === 'message.delta') this.#say(event.text);
    if (event.type === 'message.complete') {
      this.#say('\n');
      this.#splitter = undefined;
    }
  }

  #say(text: string): void {
    this.#splitter ??= new SentenceSplitter((written) => this.#api.mask(written));
    for (const sentence of this.#splitter.push(text)) {
      this.#speech ??= new Speech(
        this.#api,
        this.#quiet.then(() => this.#listener.synthesizer()),
      );
      const speech = this.#speech;
      const said: Promise<void> = speech.say(sentence).then(
        () => void (this.#lastSentence === said && this.#setLastSentence(undefined)),
        (error) => void (this.#speech === speech && this.#listener.onFailure(error)),
      );
      this.#setLastSentence(said);
    }
  }

  #setLastSentence(said: Promise<void> | undefined): void {
    const wasSpeaking = this.isSpeaking;
    this.#lastSentence = said;
    if (this.isSpeaking !== wasSpeaking) this.#listener.onSpeaking(this.isSpeaking);
  }
}
