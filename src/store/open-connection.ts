import {closeSync, existsSync, mkdirSync, openSync} from 'node:fs';
import {dirname} from 'node:path';
import type {DatabaseOptions} from '../kit/database.ts';
import {explainDatabaseError, foreignDatabase, newerDatabase} from './database-errors.ts';
import {BUSY_TIMEOUT_MS, connect, IN_MEMORY} from './sqlite-binding.ts';
import {Connection, Driver, kyselyOver} from './sqlite-driver.ts';

/** Makes the file if need be, and brings it to the newest format. */
export async function openConnection(options: DatabaseOptions): Promise<Connection> {
  const {path, journalMode = 'wal', busyTimeoutMs = BUSY_TIMEOUT_MS} = options;
  const connection = new Connection(openFile(path), busyTimeoutMs, (error) => explainDatabaseError(error, path));
  try {
    let version = await checkedVersion(connection, options);
    await connection.pragma(`journal_mode = ${journalMode}`);
    // Deleted text must not linger in the file's free pages.
    await connection.pragma('secure_delete = on');
    while (version < options.migrations.length) version = await migrateOnce(connection, options);
    return connection;
  } catch (error) {
    connection.sqlite.close();
    throw error;
  }
}

function openFile(path: string) {
  try {
    // Never open an existing file here: closing it would drop the locks of this process's other connections.
    if (path !== IN_MEMORY && !existsSync(path)) {
      mkdirSync(dirname(path), {recursive: true, mode: 0o700});
      // SQLite gives its journals the mode of this file.
      closeSync(openSync(path, 'a', 0o600));
    }
    return connect(path);
  } catch (error) {
    throw explainDatabaseError(error, path);
  }
}

export async function checkedVersion(connection: Connection, options: DatabaseOptions): Promise<number> {
  const {path, migrations, applicationId} = options;
  // In this order, since another process may commit the first migration between the two questions.
  const isForeign =
    applicationId !== undefined &&
    (await connection.pragma('schema_version')) !== 0 &&
    (await connection.pragma('application_id')) !== applicationId;
  if (isForeign) throw foreignDatabase(path);
  const version = await connection.pragma<number>('user_version');
  if (migrations.length > 0 && version > migrations.length) throw newerDatabase(path, version, migrations.length);
  return version;
}

function migrateOnce(connection: Connection, options: DatabaseOptions): Promise<number> {
  const db = kyselyOver(new Driver(connection));
  return db.transaction().execute(async (transaction) => {
    // Another process may have migrated while this one waited for the lock.
    const version = await checkedVersion(connection, options);
    // This makes SQLite read that process's tables now. Meeting a lock later, it would call them missing.
    await connection.exec('select 1 from sqlite_master limit 1');
    const migration = options.migrations[version];
    if (migration === undefined) return version;
    await (typeof migration === 'string' ? connection.exec(migration) : migration(transaction));
    if (options.applicationId !== undefined) await connection.pragma(`application_id = ${options.applicationId}`);
    await connection.pragma(`user_version = ${version + 1}`);
    return version + 1;
  });
}
