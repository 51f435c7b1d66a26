import type Sqlite from 'better-sqlite3';
import type {DatabaseOptions} from '../kit/database.ts';
import {errorCode} from '../protocol/errors.ts';
import {explainDatabaseError, isUnwritable} from './database-errors.ts';
import {copyIntoMemory, stampOf} from './memory-copy.ts';
import {checkedVersion, migrate, openConnection} from './open-connection.ts';
import {Connection, Driver} from './sqlite-driver.ts';

/** A database that could not be opened for writing, as it was at `stamp`. */
interface StandIn {
  connection: Connection;
  stamp: string;
}

/** Reads come from `copy`, and writes fail with `failure`. */
export async function readOnlyConnection(copy: Sqlite.Database, options: DatabaseOptions, failure: unknown) {
  const explain = (error: unknown) =>
    errorCode(error) === 'SQLITE_READONLY' ? failure : explainDatabaseError(error, options.path);
  const connection = new Connection(copy, 0, explain);
  try {
    // A file of an older format stays readable: only the copy is migrated.
    await migrate(connection, options, await checkedVersion(connection, options));
    await connection.pragma('query_only = on');
    return connection;
  } catch (error) {
    copy.close();
    throw error;
  }
}

/** Throws `failure` if there can be no copy to read from. */
async function openStandIn(options: DatabaseOptions, failure: unknown): Promise<StandIn> {
  const copy = isUnwritable(failure) ? copyIntoMemory(options.path) : undefined;
  if (!copy) throw failure;
  return {connection: await readOnlyConnection(copy.sqlite, options, failure), stamp: copy.stamp};
}

/** Tries the file again at each use, so that a server or a chat goes on by itself once the disk has room. */
export async function driverWhileUnwritable(options: DatabaseOptions, failure: unknown): Promise<Driver> {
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
