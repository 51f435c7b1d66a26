import type {Kysely} from 'kysely';

/** An SQL script, or a function for what SQL cannot do. */
export type Migration = string | ((transaction: Kysely<unknown>) => Promise<void>);

export interface DatabaseOptions {
  /** A file, which is created if it is missing, or `:memory:`. */
  path: string;
  /**
   * Their number is the format's version. Add to the end, and never change one that was released.
   * Without any, the file's `user_version` is left to the caller.
   */
  migrations: readonly Migration[];
  journalMode?: 'wal' | 'delete';
  /** A 32-bit mark of the file's kind. When given, a database that lacks it is refused. */
  applicationId?: number;
  /** For a format without such a mark, as `table.column`: a database with tables that lacks one is refused. */
  requiredColumns?: readonly string[];
  busyTimeoutMs?: number;
}

/**
 * Opens an SQLite file, creating and migrating it as needed; `destroy()` closes it. A transaction holds
 * the write lock from its start unless its access mode is `read only`, so await nothing slow in one.
 */
export type OpenDatabase = <Schema>(options: DatabaseOptions) => Promise<Kysely<Schema>>;

/** Makes `to` a consistent copy of an SQLite file. Either may be in use meanwhile. */
export type CopyDatabase = (from: string, to: string) => Promise<void>;
