import {createHash} from 'node:crypto';
import {readdirSync, readFileSync, statSync} from 'node:fs';
import {join} from 'node:path';
import Sqlite from 'better-sqlite3';
import {onTestFinished} from 'vitest';

const START = Date.UTC(2026, 4, 25) / 1000;

const OLDEST = {
  sessions: ['source', 'started_at'],
  messages: ['session_id', 'role', 'content', 'timestamp'],
};

/** A `state.db` that stays open, as while Hermes Agent runs. It gains each column when a row first uses it. */
export function stateDatabase(home, journalMode = 'wal') {
  const sqlite = new Sqlite(join(home, 'state.db'));
  onTestFinished(() => void sqlite.close());
  sqlite.pragma(`journal_mode = ${journalMode}`);
  sqlite.pragma('synchronous = off');
  sqlite.exec(`create table sessions (id text primary key, ${OLDEST.sessions});
    create table messages (id integer primary key autoincrement, ${OLDEST.messages});
    create index by_session on messages (session_id)`);
  const known = {sessions: new Set(['id', ...OLDEST.sessions]), messages: new Set(OLDEST.messages)};
  let clock = START;

  function insert(table, row) {
    const names = Object.keys(row);
    for (const name of names.filter((column) => !known[table].has(column))) {
      sqlite.exec(`alter table ${table} add ${name} ${name === 'active' ? 'default 1' : ''}`);
      known[table].add(name);
    }
    sqlite.prepare(`insert into ${table} (${names}) values (${names.map(() => '?')})`).run(Object.values(row));
  }
  const add = (id, ...rows) => {
    for (const row of rows) insert('messages', {session_id: id, timestamp: ++clock, ...row});
  };
  const session = (id, rows, facts = {}) => {
    insert('sessions', {id, source: 'cli', started_at: clock, ...facts});
    add(id, ...rows);
  };
  return {sqlite, session, add};
}

export const user = (content, more = {}) => ({role: 'user', content, ...more});
export const reply = (content, more = {}) => ({role: 'assistant', content, ...more});
export const result = (id, content) => ({role: 'tool', tool_call_id: id, content});
export const parts = (...list) => `\0json:${JSON.stringify(list)}`;
export const calls = (...list) =>
  reply(null, {
    tool_calls: JSON.stringify(list.map(([id, name, args]) => ({id, function: {name, arguments: args}}))),
  });

/** The name, time and content of each of the database's files. In the process that has it open, this drops its locks. */
export const stateFiles = (home) =>
  readdirSync(home)
    .filter((name) => name.startsWith('state.db'))
    .map((name) => join(home, name))
    .map((path) => [path, statSync(path).mtimeMs, createHash('sha256').update(readFileSync(path)).digest('hex')]);
