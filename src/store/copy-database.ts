import {existsSync} from 'node:fs';
import {dirname} from 'node:path';
import type Sqlite from 'better-sqlite3';
import {errorCode} from '../protocol/errors.ts';
import {explainDatabaseError, isUnwritable} from './database-errors.ts';
import {copyIntoMemory} from './memory-copy.ts';
import {withSnapshot} from './snapshot.ts';
import {BUSY_TIMEOUT_MS, connect} from './sqlite-binding.ts';
import {stateFile} from './state-file.ts';

const ALL_PAGES = 0x7fffffff;

function openSource(path: string): Sqlite.Database {
  let source: Sqlite.Database | undefined;
  try {
    source = connect(path);
    source.pragma(`busy_timeout = ${BUSY_TIMEOUT_MS}`);
    source.pragma('schema_version');
    return source;
  } catch (error) {
    source?.close();
    const failure = explainDatabaseError(error, path);
    const copy = isUnwritable(failure) ? copyIntoMemory(path) : undefined;
    if (copy) return copy.sqlite;
    throw failure;
  }
}

/** See `CopyDatabase`. */
export async function copyDatabase(from: string, to: string): Promise<void> {
  const backUp = async (source: Sqlite.Database) => {
    // In one step, since a copy in several starts again whenever someone writes.
    await source.backup(to, {progress: () => ALL_PAGES});
  };
  let source: Sqlite.Database | undefined;
  try {
    // Closing a connection to Hermes Agent's file would write its log into it.
    if (from === stateFile(dirname(from))) return await withSnapshot(from, backUp);
    source = openSource(from);
    await backUp(source);
  } catch (error) {
    const isDamage = /^SQLITE_(NOTADB|CORRUPT)/.test(errorCode(error) ?? '');
    throw explainDatabaseError(error, !isDamage ? to : existsSync(to) ? `${from} or ${to}` : from);
  } finally {
    source?.close();
  }
}
