import {readFileSync, statSync} from 'node:fs';
import type Sqlite from 'better-sqlite3';
import {connect} from './sqlite-binding.ts';

/** Where the header says which kind of journal a database has; 1 is the kind that needs no shared memory. */
const JOURNAL_KIND = [18, 20] as const;

/** Changes when the file does. Undefined when the file alone is not the whole database. */
export function stampOf(path: string): string | undefined {
  const [file, ...logs] = ['', '-wal', '-journal'].map((suffix) =>
    statSync(path + suffix, {bigint: true, throwIfNoEntry: false}),
  );
  return file?.size && !logs.some((log) => log?.size) ? `${file.ino}/${file.mtimeNs}/${file.size}` : undefined;
}

/**
 * A copy of a database to read from, if a whole one can be had. SQLite makes two files beside a database
 * even to read it, which it cannot on a full or read-only disk. Call this only when the file would not
 * open: reading it drops this process's locks on it.
 */
export function copyIntoMemory(path: string): {sqlite: Sqlite.Database; stamp: string} | undefined {
  try {
    const stamp = stampOf(path);
    if (!stamp) return undefined;
    const bytes = readFileSync(path).fill(1, ...JOURNAL_KIND);
    if (stampOf(path) !== stamp) return undefined;
    return {sqlite: connect(bytes), stamp};
  } catch {
    // Why the file would not open is the more useful error.
    return undefined;
  }
}
