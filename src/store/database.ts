import {closeSync, existsSync, mkdirSync, openSync} from 'node:fs';
import {dirname} from 'node:path';
import {Kysely, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler} from 'kysely';
import type {DatabaseOptions} from '../kit/database.ts';
import {errorCode} from '../protocol/errors.ts';
import {explainDatabaseError, foreignDatabase, isUnwritable, newerDatabase} from './database-errors.ts';
import {copyIntoMemory, stampOf} from './memory-copy.ts';
import {BUSY_TIMEOUT_MS, connect} from './sqlite-binding.ts';
import {Connection, Driver} from './sqlite-driver.ts';

/** A path for a database that starts empty and leaves no file. */
export const IN_MEMORY = ':memory:';

/** A database that could not be opened for writing, as it was at `stamp`. */
interface StandIn {
  connection: Connection;
  stamp: string;
}

/** See `OpenDatabase`. */
export async function openDatabase<Schema>(options: DatabaseOptions): Promise<Kysely<Schema>> {
  const driver = await openConnection(options).then(
    (connection) => new Driver(connection),
    (error) => driverWhileUnwritable(options, error),
  );
  const db = kyselyOver(driver);
  // Kysely closes only a connection that it has used.
  await db.connection().execute(async () => {});
  return db as Kysely<Schema>;
}

function kyselyOver(driver: Driver): Kysely<unknown> {
  return new Kysely({
    dialect: {
      createDriver: () => driver,
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (kysely) => new SqliteIntrospector(kysely),
    },
  });
}

async function openConnection(options: DatabaseOptions): Promise<Connection> {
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

/** Reads come from a copy, and writes fail with `failure`. Throws that if there can be no such copy. */
async function openStandIn(options: DatabaseOptions, failure: unknown): Promise<StandIn> {
  const {path, migrations} = options;
  const copy = isUnwritable(failure) ? copyIntoMemory(path) : undefined;
  if (!copy) throw failure;
  const explain = (error: unknown) =>
    errorCode(error) === 'SQLITE_READONLY' ? failure : explainDatabaseError(error, path);
  const connection = new Connection(copy.sqlite, 0, explain);
  try {
    if ((await checkedVersion(connection, options)) < migrations.length) throw failure;
    return {connection, stamp: copy.stamp};
  } catch (error) {
    copy.sqlite.close();
    throw error;
  }
}

/** Tries the file again at each use, so that a server or a chat goes on by itself once the disk has room. */
async function driverWhileUnwritable(options: DatabaseOptions, failure: unknown): Promise<Driver> {
  let current: Partial<StandIn> & {connection: Connection} = await openStandIn(options, failure);
  return new Driver(current.connection, async () => {
    const before = current;
    if (before.stamp === undefined) return before.connection;
    current = await openConnection(options).then(
      (connection) => ({connection}),
      (error) => (isUnwritable(error) && stampOf(options.path) === before.stamp ? before : openStandIn(options, error)),
    );
    if (current !== before) before.connection.sqlite.close();
    return current.connection;
  });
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

async function checkedVersion(connection: Connection, options: DatabaseOptions): Promise<number> {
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
    const migration = options.migrations[version];
    if (migration === undefined) return version;
    await (typeof migration === 'string' ? connection.exec(migration) : migration(transaction));
    if (options.applicationId !== undefined) await connection.pragma(`application_id = ${options.applicationId}`);
    await connection.pragma(`user_version = ${version + 1}`);
    return version + 1;
  });
}
