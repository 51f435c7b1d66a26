import {closeSync, existsSync, mkdirSync, openSync} from 'node:fs';
import {dirname} from 'node:path';
import {CompiledQuery} from 'kysely';
import type {DatabaseOptions} from '../kit/database.ts';
import {explainDatabaseError, foreignDatabase, newerDatabase} from './database-errors.ts';
import {BUSY_TIMEOUT_MS, connect, IN_MEMORY} from './sqlite-binding.ts';
import {Connection, Driver, kyselyOver} from './sqlite-driver.ts';

/** Makes the file if need be, and brings it to the newest format. */
export async function openConnection(options: DatabaseOptions): Promise<Connection> {
  const {path, journalMode = 'wal', busyTimeoutMs = BUSY_TIMEOUT_MS} = options;
  const connection = new Connection(openFile(path), busyTimeoutMs, (error) => explainDatabaseError(error, path));
  try {
    const version = await checkedVersion(connection, options);
    if (version > 0 && version < options.migrations.length) await requireSound(connection, path);
    await connection.pragma(`journal_mode = ${journalMode}`);
    // Deleted text must not linger in the file's free pages.
    await connection.pragma('secure_delete = on');
    await migrate(connection, options, version);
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

/** A migration may not touch the damaged pages, and would then write to a file that is best left as it is. */
async function requireSound(connection: Connection, path: string): Promise<void> {
  const report = await connection.pragma<string>('quick_check(1)');
  if (report === 'ok') return;
  const damage = Object.assign(new Error(report.split('\n').at(-1)), {code: 'SQLITE_CORRUPT'});
  throw explainDatabaseError(damage, path);
}

async function lacksColumns(connection: Connection, required: readonly string[]): Promise<boolean> {
  // Another program's virtual table may need a module that is not here.
  const query = CompiledQuery.raw(`
    select t.name || '.' || c.name as name from sqlite_master t, pragma_table_info(t.name) c
    where t.type = 'table' and t.rootpage > 0`);
  const {rows} = await connection.executeQuery<{name: string}>(query);
  return rows.length > 0 && !required.every((column) => rows.some(({name}) => name === column));
}

export async function checkedVersion(connection: Connection, options: DatabaseOptions): Promise<number> {
  const {path, migrations, applicationId, requiredColumns} = options;
  // In this order, since another process may commit the first migration between the two questions.
  const isForeign =
    applicationId !== undefined &&
    (await connection.pragma('schema_version')) !== 0 &&
    (await connection.pragma('application_id')) !== applicationId;
  if (isForeign || (requiredColumns && (await lacksColumns(connection, requiredColumns)))) throw foreignDatabase(path);
  const version = await connection.pragma<number>('user_version');
  if (migrations.length > 0 && version > migrations.length) throw newerDatabase(path, version, migrations.length);
  return version;
}

export async function migrate(connection: Connection, options: DatabaseOptions, from: number): Promise<void> {
  for (let version = from; version < options.migrations.length; ) version = await migrateOnce(connection, options);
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
