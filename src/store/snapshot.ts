import {spawnSync} from 'node:child_process';
import {
  chmodSync,
  closeSync,
  existsSync,
  mkdtempSync,
  openSync,
  readSync,
  realpathSync,
  rmSync,
  statSync,
} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {setTimeout as pause} from 'node:timers/promises';
import type Sqlite from 'better-sqlite3';
import {errorCode, errorMessage, HermesError} from '../protocol/errors.ts';
import {connect} from './sqlite-binding.ts';

const ATTEMPTS = 20;
const WAL_HEADER_BYTES = 32;

/**
 * Runs `use` on a private copy of a database. Even a read-only connection to the original would create or
 * change its `-shm` and `-wal` files.
 */
export async function withSnapshot<T>(path: string, use: (sqlite: Sqlite.Database) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'hermes-copy-'));
  const removeFolder = () => rmSync(folder, {recursive: true, force: true});
  let sqlite: Sqlite.Database | undefined;
  try {
    const copy = join(folder, 'copy.db');
    await copyConsistently(realpathSync(path), copy);
    sqlite = connect(copy);
    sqlite.pragma('journal_mode = delete');
    // The open file stays readable, and a kill can then leave no conversations lying in the temporary folder.
    if (process.platform !== 'win32') removeFolder();
    return await use(sqlite);
  } catch (error) {
    if (!/^SQLITE_(NOTADB|CORRUPT)/.test(errorCode(error) ?? '')) throw error;
    throw new HermesError(
      'database_corrupt',
      `${path} is damaged or is not an SQLite database (${errorMessage(error)}).`,
      {
        suggestion:
          'Restore it from a backup, or salvage it with the `.recover` command of sqlite3. It was left as it is.',
        cause: error,
      },
    );
  } finally {
    sqlite?.close();
    removeFolder();
  }
}

async function copyConsistently(path: string, copy: string): Promise<void> {
  try {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const before = generation(path);
      // The logs come last, so that they hold each page that changed while the main file was being read.
      for (const suffix of ['', '-wal', '-journal']) copyIfExists(path + suffix, copy + suffix);
      if (generation(path) === before) return;
      await pause(50);
    }
  } catch (error) {
    throw new HermesError('copy_failed', `Cannot copy ${path} to ${tmpdir()} (${errorMessage(error)}).`, {
      suggestion: 'Check that you may read the file, and that the folder has room for it. TMPDIR chooses another.',
      cause: error,
    });
  }
  throw new HermesError('database_locked', `${path} kept changing while it was being copied.`, {
    suggestion: 'Try again when Hermes Agent is idle.',
  });
}

/** Another process copies, since closing the file here would drop the locks of this process's own connections. */
function copyIfExists(from: string, to: string): void {
  rmSync(to, {force: true});
  if (!existsSync(from)) return;
  const {status, stderr, error} = spawnSync('cp', [from, to], {encoding: 'utf8'});
  if (status === 0) chmodSync(to, 0o600);
  else if (existsSync(from)) throw error ?? new Error(stderr.trim());
}

/** A write-ahead log only grows until its header changes. Without one, the main file must not change at all. */
function generation(path: string): string {
  const header = Buffer.alloc(WAL_HEADER_BYTES);
  try {
    const log = openSync(`${path}-wal`, 'r');
    try {
      if (readSync(log, header) === WAL_HEADER_BYTES) return header.toString('hex');
    } finally {
      closeSync(log);
    }
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
  }
  const {mtimeNs, size} = statSync(path, {bigint: true});
  return `${mtimeNs}/${size}`;
}
