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

/** Reads come from a copy, and writes fail with `failure`. Throws that if there can be no such copy. */
async function openStandIn(options: DatabaseOptions, failure: unknown): Promise<StandIn> {
  const {path} = options;
  const copy = isUnwritable(failure) ? copyIntoMemory(path) : undefined;
  if (!copy) throw failure;
  const explain = (error: unknown) =>
    errorCode(error) === 'SQLITE_READONLY' ? failure : explainDatabaseError(error, path);
  const connection = new Connection(copy.sqlite, 0, explain);
  try {
    // A file of an older format stays readable: only the copy is migrated.
    await migrate(connection, options, await checkedVersion(connection, options));
    await connection.pragma('query_only = on');
    return {connection, stamp: copy.stamp};
  } catch (error) {
    copy.sqlite.close();
    throw error;
  }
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
