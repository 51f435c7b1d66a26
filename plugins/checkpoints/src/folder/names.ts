import {readdirSync} from 'node:fs';

// A file's name is bytes, and need not be UTF-8. In a name that is not, each byte over 127 is written as a character
// of a private range, so that every path is a string that JSON and SQLite carry unchanged.
const FIRST_PRIVATE = 0xf700;
const ESCAPED = /([\uf780-\uf7ff])/;
const NEEDS_ESCAPES = /[\ufffd\uf780-\uf7ff]/;

function nameFrom(bytes: Buffer): string {
  const name = bytes.toString();
  if (!NEEDS_ESCAPES.test(name)) return name;
  return String.fromCharCode(...Array.from(bytes, (byte) => (byte < 0x80 ? byte : FIRST_PRIVATE + byte)));
}

/** The path that these bytes spell, given as a Latin-1 string. */
export function pathFrom(latin1: string): string {
  if (!/[\x80-\xff]/.test(latin1)) return latin1;
  const names = latin1.split('/').map((name) => nameFrom(Buffer.from(name, 'latin1')));
  return names.join('/');
}

/** A path in the form that `node:fs` needs. */
export function onDisk(path: string): string | Buffer {
  if (!ESCAPED.test(path)) return path;
  const parts = path.split(ESCAPED);
  return Buffer.concat(
    parts.map((part, index) => (index % 2 ? Buffer.of(part.charCodeAt(0) - FIRST_PRIVATE) : Buffer.from(part))),
  );
}

/** A path as people read it. */
export const readable = (path: string): string => onDisk(path).toString();

export function namesIn(folder: string): string[] {
  const names = readdirSync(onDisk(folder));
  if (!names.some((name) => NEEDS_ESCAPES.test(name))) return names;
  return readdirSync(onDisk(folder), 'buffer').map(nameFrom);
}
