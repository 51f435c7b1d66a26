import {rmSync} from 'node:fs';
import {join} from 'node:path';
import type {Context, Sequence} from './llama.ts';

const SMALLEST_WINDOW = 4096;

type Use<T> = (sequence: Sequence) => Promise<T>;

/** Lends the states in which a model reads and writes, each with room for so many tokens. */
export class Sequences {
  #conversation: {context: Context; sequence: Sequence; size: number} | undefined;

  constructor(
    private readonly createContext: (size: number) => Promise<Context>,
    private readonly window: number,
    private readonly stateFolder: string,
  ) {}

  /** A title or a summary must not evict the conversation, which would then be read again from its start. */
  async forSideTask<T>(tokens: number, use: Use<T>): Promise<T> {
    const context = await this.createContext(Math.min(this.window, tokens));
    return use(context.getSequence()).finally(() => context.dispose());
  }

  /** llama.cpp takes a window's memory all at once, so the window doubles only when the conversation needs that. */
  async forConversation<T>(tokens: number, use: Use<T>): Promise<T> {
    const size = Math.min(this.window, Math.max(SMALLEST_WINDOW, 2 ** Math.ceil(Math.log2(tokens))));
    const earlier = this.#conversation;
    if (earlier && earlier.size >= size) return use(earlier.sequence);
    const carried = join(this.stateFolder, 'carried');
    try {
      // Without the file, as on a full disk, the conversation is read again.
      const isCarried = await earlier?.sequence.saveStateToFile(carried).catch(() => false);
      this.#conversation = undefined;
      await earlier?.context.dispose();
      const context = await this.createContext(size);
      this.#conversation = {context, sequence: context.getSequence(), size};
      if (isCarried) await this.#conversation.sequence.loadStateFromFile(carried, {acceptRisk: true});
    } finally {
      rmSync(carried, {force: true});
    }
    return use(this.#conversation.sequence);
  }
}
