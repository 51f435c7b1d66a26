import {createHash} from 'node:crypto';
import {existsSync, readdirSync, renameSync, rmSync, statSync, utimesSync} from 'node:fs';
import {open} from 'node:fs/promises';
import {join} from 'node:path';
import type {Sequence, Token} from './llama.ts';

/** Each takes some tens of megabytes. A model uses two, and one more for each other set of tools. */
const MOST_KEPT = 8;
const SUFFIX = '.state';

export function sharedLength(a: readonly Token[], b: readonly Token[]): number {
  const index = a.findIndex((token, place) => token !== b[place]);
  return index === -1 ? a.length : index;
}

/** What a model has made of the fixed start of its prompt, kept on disk so that a new process need not read it again. */
export class SavedPrefixes {
  readonly #folder: string;
  readonly #identity: string;

  constructor(folder: string, {path, runtime, offload}: {path: string; runtime: string; offload: boolean}) {
    const {size, mtimeMs} = statSync(path);
    this.#folder = folder;
    // The state of any other model or build could crash llama.cpp.
    this.#identity = JSON.stringify([path, size, mtimeMs, runtime, offload]);
  }

  /** Whether the sequence now starts with these tokens. */
  async restore(sequence: Sequence, tokens: Token[]): Promise<boolean> {
    if (sharedLength(tokens, sequence.contextTokens) === tokens.length) return true;
    const path = this.#pathFor(tokens);
    if (!existsSync(path)) return false;
    try {
      await sequence.loadStateFromFile(path, {acceptRisk: true});
      utimesSync(path, new Date(), new Date());
      return true;
    } catch {
      await sequence.clearHistory();
      return false;
    }
  }

  /** A failure, such as a full disk, only costs time later. */
  async save(sequence: Sequence, tokens: Token[]): Promise<void> {
    const draft = join(this.#folder, 'draft');
    try {
      await sequence.saveStateToFile(draft);
      const file = await open(draft);
      await file.sync().finally(() => file.close());
      const earlier = savedPrefixes(this.#folder).sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
      for (const path of earlier.slice(MOST_KEPT - 1)) rmSync(path);
      renameSync(draft, this.#pathFor(tokens));
    } catch {
      rmSync(draft, {force: true});
    }
  }

  #pathFor(tokens: Token[]): string {
    const hash = createHash('sha256').update(`${this.#identity}${tokens}`).digest('hex');
    return join(this.#folder, `${hash.slice(0, 32)}${SUFFIX}`);
  }
}

function savedPrefixes(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => name.endsWith(SUFFIX)).map((name) => join(folder, name));
}
