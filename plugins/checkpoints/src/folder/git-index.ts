import {readFileSync, statSync} from 'node:fs';
import {stampOf} from './entries.ts';
import {pathFrom} from './names.ts';

const HEADER_BYTES = 12;
const STAT_BYTES = 40;
const HAS_MORE_FLAGS = 0x4000;

/** One index file of git's, in version 2, 3 or 4 of gitformat-index(5). Reading it saves starting git for each turn. */
export class GitIndex {
  readonly #bytes: Buffer;
  readonly #writtenMs: number;
  readonly #idBytes: number;
  /** Where each path's entry starts. */
  readonly #offsets = new Map<string, number>();
  readonly #folders = new Set<string>();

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
      this.#add(pathFrom(name), start);
      start = sharesPrefixes ? end + 1 : start + ((end - start + 8) & ~7);
    }
  }

  /** Whether git tracks this path, or something in it. Paths start at the top of the work tree. */
  tracks(path: string): boolean {
    return this.#offsets.has(path) || this.#folders.has(path);
  }

  /** The blob that git made of a file, if the file has surely not changed since. */
  blobOf(path: string, {stamp, size}: {stamp: number; size: number}): string | undefined {
    const start = this.#offsets.get(path);
    if (start === undefined) return undefined;
    const field = (index: number) => this.#bytes.readUInt32BE(start + 4 * index);
    const timeAt = (index: number) => field(index) * 1e3 + field(index + 1) / 1e6;
    const isUnchanged = stamp === stampOf(timeAt(0), timeAt(2), field(5)) && size === field(9);
    // A file that is as new as the index may have changed again within the same tick of the clock.
    if (!isUnchanged || timeAt(0) >= this.#writtenMs) return undefined;
    return this.#bytes.toString('hex', start + STAT_BYTES, start + STAT_BYTES + this.#idBytes);
  }

  #add(path: string, start: number): void {
    this.#offsets.set(path, start);
    for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
      const folder = path.slice(0, end);
      if (this.#folders.has(folder)) return;
      this.#folders.add(folder);
    }
  }
}
