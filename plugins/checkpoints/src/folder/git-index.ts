import {readFileSync, statSync} from 'node:fs';
import {stampOf} from './entries.ts';
import {bytesOf} from './names.ts';

const HEADER_BYTES = 12;
const STAT_BYTES = 40;
const HAS_MORE_FLAGS = 0x4000;

/** One index file of git's, in version 2, 3 or 4 of gitformat-index(5). Reading it saves starting git for each turn. */
export class GitIndex {
  readonly #bytes: Buffer;
  readonly #writtenMs: number;
  readonly #idBytes: number;
  /** In git's order, which is that of their bytes. */
  readonly #names: string[] = [];
  /** Where each name's entry starts. */
  readonly #offsets: number[] = [];
  #lastFound = -1;

  constructor(file: string, idBytes: number) {
    this.#writtenMs = Math.floor(statSync(file).mtimeMs);
    this.#bytes = readFileSync(file);
    this.#idBytes = idBytes;
    const bytes = this.#bytes;
    const text = bytes.toString('latin1');
    const sharesPrefixes = bytes.readUInt32BE(4) === 4;
    let name = '';
    for (let left = bytes.readUInt32BE(8), start = HEADER_BYTES; left > 0; left--) {
      let at = start + STAT_BYTES + idBytes;
      at += bytes.readUInt16BE(at) & HAS_MORE_FLAGS ? 4 : 2;
      let dropped = name.length;
      if (sharesPrefixes) {
        dropped = bytes.readUInt8(at) & 0x7f;
        while (bytes.readUInt8(at++) & 0x80) dropped = ((dropped + 1) << 7) + (bytes.readUInt8(at) & 0x7f);
      }
      const end = text.indexOf('\0', at);
      if (end < 0) break;
      name = name.slice(0, name.length - dropped) + text.slice(at, end);
      this.#names.push(name);
      this.#offsets.push(start);
      start = sharesPrefixes ? end + 1 : start + ((end - start + 8) & ~7);
    }
  }

  /** Whether git tracks this path, or something in it. Paths start at the top of the work tree. */
  tracks(path: string): boolean {
    const name = bytesOf(path);
    const firstFrom = (start: string) => this.#names[this.#placeOf(start)] ?? '';
    return firstFrom(name) === name || firstFrom(`${name}/`).startsWith(`${name}/`);
  }

  /** The blob that git made of a file, if the file has surely not changed since. */
  blobOf(path: string, {stamp, size}: {stamp: number; size: number}): string | undefined {
    const name = bytesOf(path);
    const place = this.#placeOf(name);
    const start = this.#offsets[place];
    if (start === undefined || this.#names[place] !== name) return undefined;
    const changedMs = this.#timeAt(start);
    const indexed = stampOf(changedMs, this.#timeAt(start + 8), this.#bytes.readUInt32BE(start + 20));
    const isUnchanged = stamp === indexed && size === this.#bytes.readUInt32BE(start + 36);
    // A file that is as new as the index may have changed again within the same tick of the clock.
    if (!isUnchanged || changedMs >= this.#writtenMs) return undefined;
    return this.#bytes.toString('hex', start + STAT_BYTES, start + STAT_BYTES + this.#idBytes);
  }

  #timeAt(offset: number): number {
    return this.#bytes.readUInt32BE(offset) * 1e3 + this.#bytes.readUInt32BE(offset + 4) / 1e6;
  }

  /** The place of the first name that is not before this one. */
  #placeOf(name: string): number {
    // A walk asks for the files of a folder in this same order.
    if (this.#names[this.#lastFound + 1] === name) return ++this.#lastFound;
    let [low, high] = [0, this.#names.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#names[middle] as string) < name) low = middle + 1;
      else high = middle;
    }
    this.#lastFound = low;
    return low;
  }
}
