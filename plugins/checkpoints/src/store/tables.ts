import {CompiledQuery, type Generated, type Kysely, sql} from 'kysely';
import {type Entries, type Entry, hasContent} from '../folder/entries.ts';

export interface CheckpointRow {
  serial: number;
  id: string;
  created_at: string;
  label: string;
  /** The session whose prompt the label quotes. */
  session_id: string | null;
  /** `git` is the first format, which knew no modes but the executable bit, and did not record what it left out. */
  origin: 'turn' | 'rollback' | 'git';
  /** 0 when only the files that calls named are held. */
  is_whole: number;
  /** While the rollback that made this checkpoint is unfinished, the serial of the one that it goes back to. */
  restoring: number | null;
}

export interface Tables {
  checkpoints: Omit<CheckpointRow, 'serial'> & {serial: Generated<number>};
  /**
   * A row belongs to the checkpoints from `since` up to, but not including, `until`, so only changes are written.
   * Its path is `folder` followed by `name`. Only the files and links of a whole state have a `folder`, so that
   * the rest, the outline, can be read without them.
   */
  entries: Entry & {folder: string; name: string; since: number; until: number | null; is_named: number};
  blobs: {id: string; content: Buffer};
}

export type Database = Kysely<Tables>;

export const CREATE_TABLES = `
create table checkpoints (
  serial integer primary key autoincrement, id text not null, created_at text not null, label text not null,
  session_id text, origin text not null, is_whole integer not null, restoring integer
);
create table entries (
  folder text not null, name text not null, kind text not null, mode integer not null, size integer not null, stamp integer not null,
  blob text, pack text, since integer not null, until integer, is_named integer not null,
  primary key (folder, name, since, is_named)
) without rowid;
create index ended_entries on entries (until) where until is not null;
create table blobs (id text primary key, content blob not null);`;

const ROWS_AT_ONCE = 250;

// Entries are read as one JSON text, which is several times faster than row by row.
type Row = [string, Entry['kind'], number, number, number, string | null, string | null];

async function select(db: Database, condition: ReturnType<typeof sql>): Promise<Entries> {
  const {rows} = await sql<{list: string}>`
    select json_group_array(json_array(folder || name, kind, mode, size, stamp, blob, pack)) as list
    from entries where ${condition}`.execute(db);
  const entries: Entries = new Map();
  for (const row of JSON.parse(rows[0]?.list ?? '[]') as Row[]) {
    entries.set(row[0], {kind: row[1], mode: row[2], size: row[3], stamp: row[4], blob: row[5], pack: row[6]});
  }
  return entries;
}

function keyOf(path: string, entry: Entry, isNamed = false): [folder: string, name: string] {
  const cut = hasContent(entry) && !isNamed ? path.lastIndexOf('/') : 0;
  return [path.slice(0, cut), path.slice(cut)];
}

/** Writes its own SQL, since building a query for each value would take longer than storing it. */
async function insert(db: Database, entries: [string, Entry][], since: number, isNamed: boolean) {
  const row = `(?, ?, ?, ?, ?, ?, ?, ?, ${since}, ${isNamed ? since + 1 : null}, ${Number(isNamed)})`;
  const statementFor = (count: number) => `insert or replace into entries values ${Array(count).fill(row)}`;
  for (let first = 0; first < entries.length; first += ROWS_AT_ONCE) {
    const batch = entries.slice(first, first + ROWS_AT_ONCE);
    const values: unknown[] = [];
    for (const [path, entry] of batch) {
      const [folder, name] = keyOf(path, entry, isNamed);
      values.push(
        folder,
        name,
        entry.kind,
        entry.mode,
        entry.size,
        entry.stamp,
        entry.blob ?? null,
        entry.pack ?? null,
      );
    }
    await db.executeQuery(CompiledQuery.raw(statementFor(batch.length), values));
  }
}

/** As a serial, this gives the folder as it was when it was last saved whole. */
export const NEWEST = Number.MAX_SAFE_INTEGER;

const heldAt = (serial: number) => sql`not is_named and since <= ${serial} and (until is null or until > ${serial})`;

/** A whole state without its files and links. */
export const outlineAt = (db: Database, serial: number) => select(db, sql`folder = '' and ${heldAt(serial)}`);

export const filesAt = (db: Database, serial: number, folders: string[]) =>
  select(db, sql`folder in (select value from json_each(${JSON.stringify(folders)})) and ${heldAt(serial)}`);

/** A whole state, less the files and links that lie directly in the folders of `except`. */
export async function wholeAt(db: Database, serial: number, except?: Set<string>): Promise<Entries> {
  if (!except?.size) return select(db, heldAt(serial));
  const entries = await outlineAt(db, serial);
  const folders = [...entries.keys()].filter((path) => !except.has(path));
  for (const [path, entry] of await filesAt(db, serial, folders)) entries.set(path, entry);
  return entries;
}

export const namedAt = (db: Database, serial: number) =>
  select(db, sql`folder = '' and is_named and since = ${serial}`);

export const addNamed = (db: Database, serial: number, entries: Entries) => insert(db, [...entries], serial, true);

export async function addBlobs(db: Database, blobs: Tables['blobs'][]): Promise<void> {
  if (blobs.length > 0) await db.insertInto('blobs').orIgnore().values(blobs).execute();
}

export const isSameVersion = (a: Entry, b: Entry | undefined) =>
  a.kind === b?.kind && a.mode === b.mode && a.size === b.size && (a.blob ?? null) === (b.blob ?? null);

/** Makes `entries` the folder's state from `serial` on. `newest` is the state until then. Both may lack the same files. */
export async function addWhole(db: Database, serial: number, entries: Entries, newest: Entries): Promise<void> {
  const added: [string, Entry][] = [];
  const ended: string[][] = [];
  let remaining = 0;
  for (const [path, entry] of entries) {
    const old = newest.get(path);
    if (old) remaining++;
    if (isSameVersion(entry, old) && entry.stamp === old?.stamp && (entry.pack ?? null) === (old.pack ?? null))
      continue;
    added.push([path, entry]);
    if (old) ended.push(keyOf(path, old));
  }
  if (remaining < newest.size) {
    for (const [path, old] of newest) if (!entries.has(path)) ended.push(keyOf(path, old));
  }
  if (ended.length > 0) {
    await sql`update entries set until = ${serial}
      where until is null and (folder, name) in (select value ->> 0, value ->> 1 from json_each(${JSON.stringify(ended)}))`.execute(
      db,
    );
  }
  await insert(db, added, serial, false);
}

/** Deletes the entries and the content that no checkpoint holds. */
export async function deleteUnheld(db: Database): Promise<void> {
  const {numAffectedRows} = await sql`
    delete from entries where until is not null
    and not exists (select 1 from checkpoints where serial >= since and serial < until)`.execute(db);
  if (!numAffectedRows) return;
  await sql`delete from blobs where id not in (select blob from entries where blob not null and pack is null)`.execute(
    db,
  );
}
