import {randomBytes} from 'node:crypto';
import {existsSync, readdirSync, rmSync, statSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {type PluginApi, withFileLock} from 'hermes/kit';
import {errorCode, oneLine} from 'hermes/shared';
import {sql} from 'kysely';
import {
  blobOf,
  type Entries,
  type Entry,
  hasContent,
  hasSameStamp,
  markUnsaved,
  newsIn,
  readContent,
  type Whole,
} from '../folder/entries.ts';
import {Repository} from '../folder/repository.ts';
import {pacer} from '../folder/scan.ts';
import {limitsOf} from '../settings.ts';
import {FIRST_FORMAT_PACK, importFirstFormat} from './first-format.ts';
import {GitObjects} from './git-objects.ts';
import {sizeOfStore} from './housekeeping.ts';
import {allStores, folderHash, type Location, locationOf, type Use, useOf} from './location.ts';
import * as tables from './tables.ts';

export type {CheckpointRow} from './tables.ts';

/** Fewer files are read in less time than git needs to start three times. */
const FILES_WORTH_GIT = 500;
const LOCK_TIMEOUT_MS = 300_000;
const BYTES_AT_ONCE = 32 * 2 ** 20;
const FILES_WRITTEN_AT_ONCE = 200;
const PACK_PREFIX = 'git-';

export interface Draft {
  label: string;
  session_id: string | null;
  origin: 'turn' | 'rollback';
  restoring?: number;
  /** Its unchanged folders are as in `newestOutline`. */
  whole: Whole;
  named: Entries;
}

/** The checkpoints of one working folder: a database, and beside it what was copied from the folder's repository. */
export class Store {
  readonly #api: PluginApi;
  readonly #root: string;
  readonly #location: Location;
  readonly #db: tables.Database;

  private constructor(api: PluginApi, root: string, location: Location, db: tables.Database) {
    this.#api = api;
    this.#root = root;
    this.#location = location;
    this.#db = db;
  }

  static exists({profile}: PluginApi, root: string): boolean {
    const {database, firstFormat} = locationOf(profile, folderHash(root));
    return existsSync(database) || existsSync(firstFormat);
  }

  static async open(api: PluginApi, root: string): Promise<Store> {
    const location = locationOf(api.profile, folderHash(root));
    const create = async (db: tables.Database) => {
      for (const statement of tables.CREATE_TABLES.split(';').filter(Boolean)) await sql.raw(statement).execute(db);
      // This file was the last that the first format wrote when it made a store.
      if (!existsSync(join(location.firstFormat, 'info', 'attributes'))) return;
      await importFirstFormat(db, new GitObjects(location.firstFormat, api.childEnv()), root);
    };
    const migrations = [(db: unknown) => create(db as tables.Database)];
    return new Store(api, root, location, await api.openDatabase({path: location.database, migrations}));
  }

  close(): Promise<void> {
    return this.#db.destroy();
  }

  /** Everything that writes to the store or restores from it runs under this. */
  locked<T>(action: () => Promise<T>): Promise<T> {
    return withFileLock(this.#location.folder, action, {timeoutMs: LOCK_TIMEOUT_MS});
  }

  async recordUse(inTurn: boolean): Promise<void> {
    const device = statSync(this.#root, {throwIfNoEntry: false})?.dev;
    if (device === undefined) return;
    const all = await this.all();
    const ids = all.map(({id}) => id);
    const sessions = all.flatMap(({session_id}) => session_id ?? []);
    writeFileSync(this.#location.use, JSON.stringify({root: this.#root, device, inTurn, ids, sessions} satisfies Use));
  }

  /** A deleted session's words must not stay in the labels. Its checkpoints are of the user's files, and stay. */
  static async forgetSessions(api: PluginApi, ids: string[]): Promise<void> {
    for (const use of allStores(api.profile).map(useOf)) {
      if (!use?.sessions.some((id) => ids.includes(id))) continue;
      const store = await Store.open(api, use.root);
      try {
        const update = store.#db.updateTable('checkpoints').set({label: 'A deleted session', session_id: null});
        await store.locked(() => update.where('session_id', 'in', ids).execute());
      } finally {
        await store.close();
      }
    }
  }

  /** Newest first. */
  all(): Promise<tables.CheckpointRow[]> {
    return this.#db.selectFrom('checkpoints').selectAll().orderBy('serial', 'desc').execute();
  }

  /** What a checkpoint holds. A file that it left out is as it was when a later turn first named it. */
  async entriesOf(checkpoint: tables.CheckpointRow): Promise<Entries> {
    const {serial} = checkpoint;
    const entries = await this.wholeOf(checkpoint);
    for (const later of (await this.all()).reverse()) {
      if (later.serial < serial || (later.serial > serial && later.origin !== 'turn')) continue;
      for (const [path, entry] of newsIn(entries, await tables.namedAt(this.#db, later.serial)))
        entries.set(path, entry);
    }
    return entries;
  }

  /** The folders, and what was left out, when the working folder was last saved whole. */
  newestOutline(): Promise<Entries> {
    return tables.outlineAt(this.#db, tables.NEWEST);
  }

  outlineOf({serial}: tables.CheckpointRow): Promise<Entries> {
    return tables.outlineAt(this.#db, serial);
  }

  filesIn({serial}: tables.CheckpointRow, folders: string[]): Promise<Entries> {
    return tables.filesAt(this.#db, serial, folders);
  }

  /** What a checkpoint holds of the folder as a whole, less the files in the folders of `except`. */
  async wholeOf({serial, is_whole}: tables.CheckpointRow, except?: Set<string>): Promise<Entries> {
    return is_whole ? tables.wholeAt(this.#db, serial, except) : new Map();
  }

  /** Saves a checkpoint, and gives each of the draft's files its blob. A file that cannot be read becomes unsaved. */
  add(
    {whole: {entries: whole, unchanged}, named, label, ...draft}: Draft,
    signal?: AbortSignal,
  ): Promise<tables.CheckpointRow> {
    return this.#db.transaction().execute(async (db) => {
      const newest = await tables.wholeAt(db, tables.NEWEST, unchanged);
      await this.#saveContent(db, whole, newest, signal);
      await this.#saveContent(db, named, newest, signal);
      const values = {
        restoring: null,
        ...draft,
        label: oneLine(label, 100) || 'Checkpoint',
        created_at: new Date().toISOString(),
        is_whole: Number(whole.size > 0),
      };
      await db.updateTable('checkpoints').set({restoring: null}).execute();
      const repeated = draft.origin === 'turn' && (await this.#lastIfSame(db, whole, newest));
      const query = repeated
        ? db.updateTable('checkpoints').set(values).where('serial', '=', repeated).returningAll()
        : db
            .insertInto('checkpoints')
            .values({...values, id: randomBytes(5).toString('hex')})
            .returningAll();
      const row = await query.executeTakeFirstOrThrow();
      if (row.is_whole) await tables.addWhole(db, row.serial, whole, newest);
      await tables.addNamed(db, row.serial, named);
      return row;
    });
  }

  addNamed(serial: number, named: Entries, signal?: AbortSignal): Promise<void> {
    return this.#db.transaction().execute(async (db) => {
      await this.#saveContent(db, named, new Map(), signal);
      await tables.addNamed(db, serial, named);
    });
  }

  async finishRollback(): Promise<void> {
    await this.#db.updateTable('checkpoints').set({restoring: null}).execute();
  }

  /** Each file with its content, which is undefined if the store is damaged. */
  async *contentsOf<T>(files: T[], entryOf: (file: T) => Entry): AsyncGenerator<[T, Buffer | undefined]> {
    for (let next = 0; next < files.length; ) {
      const first = next;
      for (let bytes = 0; next < files.length && bytes < BYTES_AT_ONCE; next++) bytes += entryOf(files[next] as T).size;
      const batch = files.slice(first, next);
      const contents = await this.#read(batch.map(entryOf));
      for (const file of batch) {
        const {blob} = entryOf(file);
        const content = contents.get(blob ?? '');
        yield [file, content && blobOf(content) === blob ? content : undefined];
      }
    }
  }

  /** Deletes the checkpoints that are too many, too old or too large. The newest always stays. */
  async prune(): Promise<void> {
    const {kept, ageMs, totalBytes} = limitsOf(this.#api.profile);
    const all = await this.all();
    const left = all.filter(({created_at}, index) => index < kept && Date.now() - Date.parse(created_at) <= ageMs);
    await this.#keepOnly(left);
    while (left.length > 1 && sizeOfStore(this.#location) > totalBytes) {
      await this.#shrink();
      if (sizeOfStore(this.#location) <= totalBytes) return;
      left.pop();
      await this.#keepOnly(left);
      if (left.length === 1) await this.#shrink();
    }
  }

  async #keepOnly(checkpoints: tables.CheckpointRow[]): Promise<void> {
    const serials = checkpoints.map(({serial}) => serial);
    await this.#db.transaction().execute(async (db) => {
      await db.deleteFrom('checkpoints').where('serial', 'not in', serials).execute();
      await tables.deleteUnheld(db);
    });
    const packs = readdirSync(this.#location.folder).filter((name) => name.startsWith(PACK_PREFIX));
    for (const pack of existsSync(this.#location.firstFormat) ? [...packs, FIRST_FORMAT_PACK] : packs) {
      const user = await this.#db.selectFrom('entries').select('pack').where('pack', '=', pack).limit(1).execute();
      if (user.length === 0) rmSync(this.#folderOf(pack), {recursive: true, force: true});
    }
    // Free pages are used again by the next checkpoint, so the file is rewritten only when they are most of it.
    const {rows} = await sql<{free: number; total: number}>`
      select freelist_count as free, page_count as total from pragma_freelist_count, pragma_page_count`.execute(
      this.#db,
    );
    if (rows.some(({free, total}) => free > 256 && free > total / 2)) await this.#shrink();
  }

  async #shrink(): Promise<void> {
    await sql`vacuum`.execute(this.#db);
    await sql`pragma wal_checkpoint(truncate)`.execute(this.#db);
  }

  /** A turn that changed nothing must not push a useful checkpoint out, so the next one takes over its place. */
  async #lastIfSame(db: tables.Database, whole: Entries, newest: Entries): Promise<number | undefined> {
    const last = await db.selectFrom('checkpoints').selectAll().orderBy('serial', 'desc').limit(1).executeTakeFirst();
    if (last?.origin !== 'turn' || last.is_whole !== Number(whole.size > 0)) return undefined;
    if (last.is_whole && whole.size !== newest.size) return undefined;
    for (const [path, entry] of whole) if (!tables.isSameVersion(entry, newest.get(path))) return undefined;
    return (await tables.namedAt(db, last.serial)).size === 0 ? last.serial : undefined;
  }

  async #saveContent(db: tables.Database, entries: Entries, newest: Entries, signal?: AbortSignal): Promise<void> {
    const unread: [string, Entry][] = [];
    for (const [path, entry] of entries) {
      if (!hasContent(entry)) continue;
      const old = newest.get(path);
      if (old && hasSameStamp(old, entry)) {
        entry.blob = old.blob;
        entry.pack = old.pack;
      } else unread.push([path, entry]);
    }
    if (unread.length >= FILES_WORTH_GIT) await this.#copyFromRepository(unread, signal);
    const pace = pacer(signal);
    let batch: tables.Tables['blobs'][] = [];
    let batchBytes = 0;
    for (const [path, entry] of unread) {
      if (entry.blob) continue;
      await pace();
      const content = readIfPossible(path, entry);
      if (!content) {
        markUnsaved(entries, path, entry);
        continue;
      }
      entry.blob = blobOf(content);
      entry.size = content.length;
      batch.push({id: entry.blob, content});
      batchBytes += content.length;
      if (batch.length < FILES_WRITTEN_AT_ONCE && batchBytes < BYTES_AT_ONCE) continue;
      await tables.addBlobs(db, batch);
      [batch, batchBytes] = [[], 0];
    }
    await tables.addBlobs(db, batch);
  }

  async #copyFromRepository(files: [string, Entry][], signal?: AbortSignal): Promise<void> {
    const repository = Repository.around(this.#root);
    if (!repository || repository.usesSha256) return;
    const pack = PACK_PREFIX + randomBytes(5).toString('hex');
    // Whatever is wrong with git or with the repository, the files themselves can still be read.
    const copied = await this.#objects(pack)
      .copyFrom(repository, files, signal)
      .catch(() => []);
    for (const {entry, blob} of copied) {
      entry.blob = blob;
      entry.pack = pack;
    }
  }

  async #read(entries: Entry[]): Promise<Map<string, Buffer>> {
    const blobsIn = (pack: Entry['pack']) => entries.flatMap((each) => (each.pack === pack ? (each.blob ?? []) : []));
    const {rows} = await sql<tables.Tables['blobs']>`
      select * from blobs where id in (select value from json_each(${JSON.stringify(blobsIn(null))}))`.execute(
      this.#db,
    );
    const contents = new Map(rows.map(({id, content}) => [id, content]));
    for (const pack of new Set(entries.flatMap(({pack}) => pack ?? []))) {
      for (const [blob, content] of await this.#objects(pack).read(blobsIn(pack))) contents.set(blob, content);
    }
    return contents;
  }

  #folderOf(pack: string): string {
    return pack === FIRST_FORMAT_PACK ? this.#location.firstFormat : join(this.#location.folder, pack);
  }

  #objects(pack: string): GitObjects {
    return new GitObjects(this.#folderOf(pack), this.#api.childEnv());
  }
}

function readIfPossible(path: string, entry: Entry): Buffer | undefined {
  try {
    return readContent(path, entry);
  } catch (error) {
    if (!errorCode(error)) throw error;
    return undefined;
  }
}
