import {closeSync, constants, fstatSync, openSync, readSync} from 'node:fs';
import {decodeText} from '../../../kit/encoding.ts';
import {realPath} from '../places.ts';
import {ANYTHING, DOWNLOADED} from '../shell/argument.ts';

/** Only so much of the start of a file is judged. */
const MAX_BYTES = 1_000_000;
const SNIFFED_BYTES = 512;

/**
 * A shell runs a file whose first line has no NUL, and drops the later ones. It knows no encodings, so it acts on
 * a `|` even where Shift JIS would take that for the second byte of a character.
 */
function decodeScript(bytes: Buffer): string {
  const asShellReads = decodeText(bytes, 'utf-8');
  return /^[^\n\0]*\0/.test(asShellReads) ? decodeText(bytes) : asShellReads.replaceAll('\0', '');
}

/** Undefined for anything but a text file that can be read. Opening a named pipe must not wait for its writer. */
function readStart(path: string): string | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const stats = fstatSync(file);
    if (!stats.isFile()) return undefined;
    for (const size of [SNIFFED_BYTES, MAX_BYTES]) {
      const bytes = Buffer.allocUnsafe(Math.min(size, stats.size));
      const text = decodeScript(bytes.subarray(0, readSync(file, bytes, 0, bytes.length, 0)));
      if (size === SNIFFED_BYTES && text.includes('\0')) return undefined;
      if (size >= stats.size || size === MAX_BYTES) return text.replaceAll('\r\n', '\n');
    }
  } catch {
    // The command will fail on it in the same way.
  } finally {
    if (file !== undefined) closeSync(file);
  }
  return undefined;
}

/** What files hold at one point of a command line, whose earlier commands may have written them. */
export class Texts {
  readonly #written = new Map<string, () => string | undefined>();

  read(path: string): string | undefined {
    if (path.includes(ANYTHING) || path.startsWith('/dev/')) return undefined;
    return (this.#written.size > 0 ? this.#written.get(realPath(path))?.() : undefined) ?? readStart(path);
  }

  /** A text that is not known at all leaves the file's present one, which is the best guess after a build or an edit. */
  write(path: string, text: string | undefined, appends = false): void {
    if (text === undefined || text === ANYTHING || path.includes(ANYTHING)) return;
    const before = appends && text !== DOWNLOADED ? (this.read(path) ?? '') : '';
    this.#written.set(realPath(path), () => before + text);
  }

  /** The source is read only if the copy is run. */
  copy(source: string, path: string): void {
    if (source.includes(ANYTHING) || path.includes(ANYTHING)) return;
    this.#written.set(realPath(path), this.#written.get(realPath(source)) ?? (() => readStart(source)));
  }

  isWritten(path: string): boolean {
    return this.#written.size > 0 && this.#written.has(realPath(path));
  }
}
