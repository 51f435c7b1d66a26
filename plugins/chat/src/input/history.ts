import {closeSync, fstatSync, mkdirSync, readSync} from 'node:fs';
import {join} from 'node:path';
import {appendToFile, decodeText, openFile} from 'hermes/shared';

const READ_BYTES = 256_000;
/** Anything longer was pasted, and would crowd out what was typed. */
const LONGEST_ENTRY = 10_000;

const fileIn = (home: string) => join(home, '.hermes_history');

function readEnd(path: string): string {
  const file = openFile(path);
  try {
    const {size} = fstatSync(file);
    const bytes = Buffer.alloc(Math.min(size, READ_BYTES));
    readSync(file, bytes, 0, bytes.length, size - bytes.length);
    return decodeText(size > bytes.length ? bytes.subarray(bytes.indexOf('\n#')) : bytes);
  } finally {
    closeSync(file);
  }
}

/** Oldest first. The file is Hermes Agent's: a `#` line, then the entry's lines, each after a `+`. */
export function readHistory(home: string): string[] {
  let text: string;
  try {
    text = readEnd(fileIn(home));
  } catch {
    return [];
  }
  const entries = text.replace(/\r\n?/g, '\n').match(/^\+.*(?:\n\+.*)*/gm) ?? [];
  return entries.map((entry) => entry.replace(/^\+/gm, ''));
}

export const fitsHistory = (entry: string) => entry !== '' && entry.length <= LONGEST_ENTRY;

/** One append, so that several chats can share the file. */
export function appendHistory(home: string, entry: string): void {
  mkdirSync(home, {recursive: true, mode: 0o700});
  appendToFile(fileIn(home), `\n# ${new Date().toISOString()}\n${entry.replace(/^/gm, '+')}\n`);
}
