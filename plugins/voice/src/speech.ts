import type {Audio, Synthesizer} from 'hermes/kit';
import {play} from './audio/player.ts';
import type {Machine} from './audio/programs.ts';

/** Says sentences in their order, making the next while one plays. After `stop` or a failure it says no more. */
export class Speech {
  readonly #machine: Machine;
  readonly #synthesizer: Promise<Synthesizer>;
  readonly #stop = new AbortController();
  /** The last sentence has started to play. */
  #started: Promise<unknown>;
  #finished: Promise<void> = Promise.resolve();
  #playing: Promise<unknown> | undefined;

  /** Nothing is made or played until `synthesizer` resolves. */
  constructor(machine: Machine, synthesizer: Promise<Synthesizer>) {
    this.#machine = machine;
    this.#synthesizer = synthesizer;
    this.#started = synthesizer.catch(() => {});
  }

  /** Settles when this sentence has been said or stopped. A failure rejects it, and all that follow. */
  say(sentence: string): Promise<void> {
    const {signal} = this.#stop;
    const made = this.#started.then(async () => {
      signal.throwIfAborted();
      return (await this.#synthesizer).synthesize(sentence, signal);
    });
    made.catch(() => {});
    const turn = this.#finished.then(() => made);
    this.#started = turn;
    this.#finished = turn.then((audio) => this.#play(audio));
    return this.#finished.catch((error) => {
      if (!signal.aborted) throw error;
    });
  }

  /** Resolves once the player has gone. */
  async stop(): Promise<void> {
    this.#stop.abort();
    await this.#playing?.catch(() => {});
  }

  async #play(audio: Audio): Promise<void> {
    this.#stop.signal.throwIfAborted();
    this.#playing = play(this.#machine, audio, this.#stop.signal);
    await this.#playing;
  }
}
