import {type Generated, type Kysely, sql} from 'kysely';
import type {Entries, Entry} from '../folder/entries.ts';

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
  /** A row belongs to the checkpoints from `since` up to, but not including, `until`, so only changes are written. */
  entries: Entry & {path: string; since: number; until: number | null; is_named: number};
  blobs: {id: string; content: Buffer};
}

export type Database = Kysely<Tables>;

export const CREATE_TABLES = `
create table checkpoints (
  serial integer primary key autoincrement, id text not null, created_at text not null, label text not null,
  session_id text, origin text not null, is_whole integer not null, restoring integer
);
create table entries (
  path text not null, kind text not null, mode integer not null, size integer not null, stamp integer not null,
  blob text, pack text, since integer not null, until integer, is_named integer not null
);
create table blobs (id text primary key, content blob not null);`;

// Entries travel as one JSON text in each direction, which is several times faster than row by row.
type Row = [string, Entry['kind'], number, number, number, string | null, string | null];

async function select(db: Database, condition: ReturnType<typeof sql>): Promise<Entries> {
  const {rows} = await sql<{list: string}>`
    select json_group_array(json_array(path, kind, mode, size, stamp, blob, pack)) as list
    from entries where ${condition}`.execute(db);
  const entries: Entries = new Map();
  for (const row of JSON.parse(rows[0]?.list ?? '[]') as Row[]) {
    entries.set(row[0], {kind: row[1], mode: row[2], size: row[3], stamp: row[4], blob: row[5], pack: row[6]});
  }
  return entries;
}

async function insert(db: Database, entries: Iterable<[string, Entry]>, since: number, isNamed: boolean) {
  const rows = Array.from(entries, ([path, e]) => [path, e.kind, e.mode, e.size, e.stamp, e.blob, e.pack]);
  if (rows.length === 0) return;
  await sql`
    insert into entries
    select value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, value ->> 6,
      ${since}, ${isNamed ? since + 1 : null}, ${Number(isNamed)}
    from jsonb_each(${JSON.stringify(rows)})`.execute(db);
}

/** The folder as it was when it was last saved whole. */
export const newestWhole = (db: Database) => select(db, sql`until is null`);

export const wholeAt = (db: Database, serial: number) =>
  select(db, sql`not is_named and since <= ${serial} and (until is null or until > ${serial})`);

export const namedAt = (db: Database, serial: number) => select(db, sql`is_named and since = ${serial}`);

export const addNamed = (db: Database, serial: number, entries: Entries) => insert(db, entries, serial, true);

export async function addBlobs(db: Database, blobs: Tables['blobs'][]): Promise<void> {
  if (blobs.length > 0) await db.insertInto('blobs').orIgnore().values(blobs).execute();
}

export const isSameVersion = (a: Entry, b: Entry | undefined) =>
  a.kind === b?.kind && a.mode === b.mode && a.size === b.size && (a.blob ?? null) === (b.blob ?? null);

/** Makes `entries` the folder's state from `serial` on. `newest` is the state until then. */
export async function addWhole(db: Database, serial: number, entries: Entries, newest: Entries): Promise<void> {
  const added: [string, Entry][] = [];
  const ended: string[] = [];
  let remaining = 0;
  for (const [path, entry] of entries) {
    const old = newest.get(path);
    if (old) remaining++;
    if (isSameVersion(entry, old) && entry.stamp === old?.stamp && (entry.pack ?? null) === (old.pack ?? null))
      continue;
    added.push([path, entry]);
    if (old) ended.push(path);
  }
  if (remaining < newest.size) for (const path of newest.keys()) if (!entries.has(path)) ended.push(path);
  if (ended.length > 0) {
    await sql`update entries set until = ${serial}
      where until is null and path in (select value from json_each(${JSON.stringify(ended)}))`.execute(db);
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
