import {readdirSync, statSync} from 'node:fs';
import {join, resolve} from 'node:path';
import {readSmallText} from 'hermes/kit';
import {gitRoot} from 'hermes/shared';
import type {Entry} from './entries.ts';
import {GitIndex} from './git-index.ts';

/** Empty for anything but a small file that can be read; a FIFO would block for ever. */
export function readOrEmpty(path: string): string {
  try {
    return (statSync(path, {throwIfNoEntry: false})?.isFile() && readSmallText(path)) || '';
  } catch {
    return '';
  }
}

/** The user's own repository. It is only ever read. */
export class Repository {
  /** The top of the work tree. */
  readonly top: string;
  /** Where the objects and `info/exclude` are, which linked work trees share. */
  readonly sharedFolder: string;
  readonly #gitFolder: string;
  #indexes: GitIndex[] | undefined;

  constructor(top: string) {
    this.top = top;
    this.#gitFolder = resolve(top, /^gitdir: (.+)/.exec(readOrEmpty(join(top, '.git')))?.[1] ?? '.git');
    this.sharedFolder = resolve(this.#gitFolder, readOrEmpty(join(this.#gitFolder, 'commondir')).trim());
  }

  static around(folder: string): Repository | undefined {
    const top = gitRoot(folder);
    return top === undefined ? undefined : new Repository(top);
  }

  get usesSha256(): boolean {
    return /^\s*objectformat\s*=\s*sha256/im.test(readOrEmpty(join(this.sharedFolder, 'config')));
  }

  /** An absolute path as git spells it. */
  wayTo(path: string): string {
    return path.slice(this.top === '/' ? 1 : this.top.length + 1);
  }

  tracks(path: string): boolean {
    return this.#readIndexes().some((index) => index.tracks(this.wayTo(path)));
  }

  blobOf(path: string, entry: Entry): string | undefined {
    for (const index of this.#readIndexes()) {
      const blob = index.blobOf(this.wayTo(path), entry);
      if (blob) return blob;
    }
    return undefined;
  }

  #readIndexes(): GitIndex[] {
    try {
      // With core.splitIndex, most entries are in a shared file.
      this.#indexes ??= readdirSync(this.#gitFolder, {withFileTypes: true})
        .filter((file) => file.isFile() && /^(index|sharedindex\.\w+)$/.test(file.name))
        .map(({name}) => new GitIndex(join(this.#gitFolder, name), this.usesSha256 ? 32 : 20));
    } catch {
      // A damaged repository must not stop its files from being saved.
      this.#indexes = [];
    }
    return this.#indexes;
  }
}
