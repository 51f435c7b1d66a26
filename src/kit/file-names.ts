import {isUtf8} from 'node:buffer';
import {type Dirent, readdirSync} from 'node:fs';

// On Linux a file's name is any bytes, and Node reads one that is not UTF-8 as a name that opens nothing.
// Here each such byte becomes a private-use character, so that the name fits in a string, a zip or a tar.
const FIRST_ESCAPE = 0x10fe00;
/** Never a slash or a dot, so that no escaped name leads to another folder. */
const ESCAPE = /([\u{10fe3a}\u{10fe5c}\u{10fe80}-\u{10feff}])/u;

/** The stand-in for a byte from 128 up, a colon or a backslash. */
export const escapeByte = (character: string) => String.fromCodePoint(FIRST_ESCAPE + character.charCodeAt(0));

export const isEscaped = (path: string) => ESCAPE.test(path);

/** A name or a link's target as a string, from which `onDisk` gets the same bytes back. */
export function nameFromBytes(bytes: Buffer): string {
  const text = bytes.toString();
  return isUtf8(bytes) && !isEscaped(text) ? text : bytes.toString('latin1').replace(/[\x80-\xff]/g, escapeByte);
}

/** What to hand to `node:fs` for a path with names from `listFolder`. Where it cannot exist, the escapes stay. */
export function onDisk(path: string): string | Buffer {
  if (!isEscaped(path) || process.platform === 'win32') return path;
  const bytes = Buffer.concat(
    path
      .split(ESCAPE)
      .map((part, index) => (index % 2 ? Buffer.of((part.codePointAt(0) ?? 0) - FIRST_ESCAPE) : Buffer.from(part))),
  );
  return process.platform === 'darwin' && !isUtf8(bytes) ? path : bytes;
}

/** A folder's entries, whatever the encoding of their names. */
export function listFolder(path: string): Dirent[] {
  return readdirSync(onDisk(path), {withFileTypes: true, encoding: 'buffer'}).map(
    (entry) => Object.assign(entry, {name: nameFromBytes(entry.name)}) as unknown as Dirent,
  );
}
