import {mkdirSync, readFileSync, statSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import Sqlite from 'better-sqlite3';
import {sql} from 'kysely';
import {expect, onTestFinished, test} from 'vitest';
import {openDatabase} from '../../src/store/database.ts';
import {ROOT, temporaryFolder} from '../support/sandbox.ts';
import {openStore, user, withSqlite} from './support.ts';

const NOTES = 'create table notes (text text)';
const newPath = () => join(temporaryFolder(), 'notes.db');
const notesOf = async (db) => (await db.selectFrom('notes').select('text').execute()).map(({text}) => text);
const addNote = (db, text) => db.insertInto('notes').values({text}).execute();

async function open(path, options = {}) {
  const db = await openDatabase({path, migrations: [NOTES], applicationId: 7, ...options});
  onTestFinished(() => db.destroy());
  return db;
}

test('a new database and its journal are private, and follow the journal mode', async () => {
  const path = join(temporaryFolder(), 'new', 'notes.db');
  const db = await open(path);
  for (const file of [path, `${path}-wal`]) expect(statSync(file).mode & 0o777).toBe(0o600);
  await db.destroy();

  await open(path, {journalMode: 'delete'});
  expect(withSqlite(path, (sqlite) => sqlite.pragma('journal_mode', {simple: true}))).toBe('delete');
});

test('each migration runs once, and a failed one leaves nothing behind', async () => {
  const path = newPath();
  const second = (db) => addNote(db, 'second');
  const third = `insert into notes values ('third')`;
  await expect(open(path, {migrations: [NOTES, second, `${third}; nonsense`]})).rejects.toThrow(/syntax error/);

  const both = await Promise.all([1, 2].map(() => open(path, {migrations: [NOTES, second, third]})));
  expect(await notesOf(both[0])).toEqual(['second', 'third']);
});

test.each([
  ['newer', 'database_too_new', (path) => withSqlite(path, (sqlite) => sqlite.pragma('user_version = 99'))],
  ["another program's", 'database_foreign', (path) => withSqlite(path, (sqlite) => sqlite.exec(NOTES))],
  ['text', 'database_corrupt', (path) => writeFileSync(path, 'My notes\n')],
  [
    'truncated',
    'database_corrupt',
    (path) => {
      withSqlite(path, (sqlite) => sqlite.exec(`${NOTES}; pragma application_id = 7; pragma user_version = 1`));
      writeFileSync(path, readFileSync(path).subarray(0, 1000));
    },
  ],
])('a %s file is refused and left as it is', async (_, code, make) => {
  const path = newPath();
  make(path);
  const before = readFileSync(path);

  await expect(open(path)).rejects.toMatchObject({
    code,
    message: expect.stringContaining(path),
    suggestion: expect.any(String),
  });
  expect(readFileSync(path).equals(before)).toBe(true);
});

test('a path that cannot be written is explained', async () => {
  const path = newPath();
  mkdirSync(path);
  writeFileSync(join(path, 'file'), '');
  for (const unusable of [path, join(path, 'file', 'notes.db')]) {
    await expect(open(unusable)).rejects.toMatchObject({code: 'database_unwritable'});
  }
});

test('a full disk fails the transaction, and the database goes on working', async () => {
  const db = await open(newPath());
  await sql`pragma max_page_count = 5`.execute(db);
  const overflow = db.transaction().execute(async (transaction) => {
    await addNote(transaction, 'dropped');
    await addNote(transaction, 'x'.repeat(100_000));
  });

  await expect(overflow).rejects.toMatchObject({code: 'disk_full'});
  await addNote(db, 'kept');
  expect(await notesOf(db)).toEqual(['kept']);
});

test('a transaction waits for the write lock before it reads, up to the timeout', async () => {
  const path = newPath();
  const [patient, hasty] = [await open(path), await open(path, {busyTimeoutMs: 50})];
  const other = new Sqlite(path).exec(`begin immediate; insert into notes values ('theirs')`);
  const waiting = patient.transaction().execute(notesOf);

  await expect(addNote(hasty, 'late')).rejects.toMatchObject({code: 'database_locked'});
  expect(await hasty.transaction().setAccessMode('read only').execute(notesOf)).toEqual([]);
  other.exec('commit').close();
  expect(await waiting).toEqual(['theirs']);
});

test('tables that another process made during the opening are found, even behind its lock', async () => {
  const path = newPath();
  const other = new Sqlite(path).exec('begin immediate');
  const opening = open(path, {journalMode: 'delete'});
  // By now it has seen an empty file, and waits to migrate it.
  await new Promise(setImmediate);
  other.exec(`${NOTES}; pragma application_id = 7; pragma user_version = 1; commit`);
  const db = await opening;

  other.exec('begin exclusive');
  const reading = notesOf(db);
  setImmediate(() => other.exec('commit').close());

  expect(await reading).toEqual([]);
});

test('sessions saved in format 1 can be found, searched and resumed', async () => {
  const home = temporaryFolder();
  const script = readFileSync(join(ROOT, 'test/sessions/format-1.sql'), 'utf8');
  withSqlite(join(home, 'sessions.db'), (sqlite) => sqlite.exec(script));
  const store = await openStore(home);

  const session = await store.find('restart NGINX');
  expect(session).toMatchObject({id: '20260525_164106_a004ab', message_count: 5, input_tokens: 120});
  expect(await store.search('systemctl')).toMatchObject([{id: session.id, match: {entry_id: 3}}]);
  const log = await store.open(session.id);
  await log.append([user('Thanks')]);
  const entries = await log.read();
  expect(entries.map(({id}) => id)).toEqual([1, 2, 3, 4, 5, 6, 8, 9]);
  expect(entries[1].message).toEqual({role: 'user', content: '重启nginx服务'});
  expect(entries[5].message.content).toBe('ok\0\ud800');
});
