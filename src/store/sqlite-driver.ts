import type Sqlite from 'better-sqlite3';
import {
  type CompiledQuery,
  type DatabaseConnection,
  Kysely,
  type QueryResult,
  SqliteAdapter,
  SqliteDriver,
  SqliteIntrospector,
  SqliteQueryCompiler,
  type TransactionSettings,
} from 'kysely';
import {errorCode} from '../protocol/errors.ts';

const CACHED_STATEMENTS = 100;
const LONGEST_RETRY_MS = 5;

const pause = (ms: number) => new Promise((resume) => setTimeout(resume, ms));

/** Call between the transactions of a long job: it outlasts the retry interval of a waiting writer. */
export async function letOthersWrite(): Promise<void> {
  await pause(LONGEST_RETRY_MS + 1);
}

/** Reuses statements, waits for locks without blocking the process, and explains failures. */
export class Connection implements DatabaseConnection {
  readonly sqlite: Sqlite.Database;
  readonly #busyTimeoutMs: number;
  readonly #explain: (error: unknown) => unknown;
  readonly #statements = new Map<string, Sqlite.Statement>();

  constructor(sqlite: Sqlite.Database, busyTimeoutMs: number, explain: (error: unknown) => unknown) {
    this.sqlite = sqlite;
    this.#explain = explain;
    this.#busyTimeoutMs = busyTimeoutMs;
  }

  async executeQuery<Row>({sql, parameters}: CompiledQuery): Promise<QueryResult<Row>> {
    return this.#whenUnlocked(() => {
      const statement = this.#prepare(sql);
      if (statement.reader) return {rows: statement.all(parameters) as Row[]};
      const {changes, lastInsertRowid} = statement.run(parameters);
      return {rows: [], numAffectedRows: BigInt(changes), insertId: BigInt(lastInsertRowid)};
    });
  }

  async *streamQuery<Row>({sql, parameters}: CompiledQuery): AsyncIterableIterator<QueryResult<Row>> {
    // Only the first row can meet a lock.
    const {rows, first} = await this.#whenUnlocked(() => {
      const rows = this.sqlite.prepare(sql).iterate(parameters);
      return {rows, first: rows.next()};
    });
    try {
      for (let row = first; !row.done; row = rows.next()) yield {rows: [row.value as Row]};
    } catch (error) {
      throw this.#explain(error);
    } finally {
      rows.return?.();
    }
  }

  async exec(script: string): Promise<void> {
    await this.#whenUnlocked(() => this.sqlite.exec(script));
  }

  async pragma<Value>(text: string): Promise<Value> {
    return this.#whenUnlocked(() => this.sqlite.pragma(text, {simple: true}) as Value);
  }

  #prepare(sql: string): Sqlite.Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      if (this.#statements.size >= CACHED_STATEMENTS) this.#statements.clear();
      statement = this.sqlite.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }

  async #whenUnlocked<T>(action: () => T): Promise<T> {
    const deadline = Date.now() + this.#busyTimeoutMs;
    for (;;) {
      try {
        return action();
      } catch (error) {
        const locked = errorCode(error)?.startsWith('SQLITE_BUSY');
        if (!locked || Date.now() >= deadline) throw this.#explain(error);
      }
      await pause(Math.random() * LONGEST_RETRY_MS);
    }
  }
}

export class Driver extends SqliteDriver {
  readonly #renew: (() => Promise<Connection>) | undefined;
  #connection: Connection;

  /** `renew` gives the connection for each query or transaction, and closes any that it replaces. */
  constructor(connection: Connection, renew?: () => Promise<Connection>) {
    super({database: connection.sqlite});
    this.#connection = connection;
    this.#renew = renew;
  }

  override async acquireConnection(): Promise<DatabaseConnection> {
    await super.acquireConnection();
    try {
      if (this.#renew) this.#connection = await this.#renew();
      return this.#connection;
    } catch (error) {
      await this.releaseConnection();
      throw error;
    }
  }

  override async destroy(): Promise<void> {
    this.#connection.sqlite.close();
  }

  /** A transaction that reads first and takes the write lock later fails if another wrote in between. */
  override async beginTransaction(_connection: DatabaseConnection, settings?: TransactionSettings): Promise<void> {
    await this.#connection.exec(settings?.accessMode === 'read only' ? 'begin' : 'begin immediate');
  }

  /** After some failures, such as a full disk, SQLite has rolled back already. */
  override async rollbackTransaction(): Promise<void> {
    if (this.#connection.sqlite.inTransaction) await this.#connection.exec('rollback');
  }
}

export function kyselyOver(driver: Driver): Kysely<unknown> {
  return new Kysely({
    dialect: {
      createDriver: () => driver,
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (kysely) => new SqliteIntrospector(kysely),
    },
  });
}
