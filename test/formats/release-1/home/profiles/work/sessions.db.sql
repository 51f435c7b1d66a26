pragma application_id = 1215458643;
pragma user_version = 2;
pragma journal_mode = wal;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE sessions (
    id text primary key,
    title text,
    title_key text unique,
    preview text not null,
    source text not null,
    cwd text not null,
    provider text not null,
    model text not null,
    created_at text not null,
    updated_at text not null,
    message_count integer not null,
    tool_call_count integer not null,
    input_tokens integer not null,
    output_tokens integer not null,
    head_id integer,
    writer text
  ) strict;
INSERT INTO sessions VALUES('20260301_090000_0a1b2c','Old times','old times','Are you there?','cli','','unknown','unknown','2026-03-01T09:00:00.000Z','2026-03-01T09:00:01.000Z',2,0,0,0,4,NULL);
CREATE TABLE entries (
    id integer primary key autoincrement,
    session_id text not null references sessions (id) on delete cascade,
    parent_id integer check (parent_id < id),
    kind text not null,
    created_at text not null,
    body text not null
  ) strict;
INSERT INTO entries VALUES(1,'20260301_090000_0a1b2c',NULL,'usage','2026-03-01T09:00:00.000Z','{"kind":"usage","purpose":"import","provider":"unknown","model":"unknown","usage":{"inputTokens":0,"outputTokens":0,"cacheReadTokens":0,"cacheWriteTokens":0,"reasoningTokens":0,"estimated":false}}');
INSERT INTO entries VALUES(2,'20260301_090000_0a1b2c',1,'prompt','2026-03-01T09:00:00.000Z','{"kind":"prompt","text":"Are you there?"}');
INSERT INTO entries VALUES(3,'20260301_090000_0a1b2c',2,'message','2026-03-01T09:00:00.000Z','{"kind":"message","message":{"role":"user","content":"Are you there?"}}');
INSERT INTO entries VALUES(4,'20260301_090000_0a1b2c',3,'message','2026-03-01T09:00:01.000Z','{"kind":"message","message":{"role":"assistant","content":"I am."}}');
CREATE TABLE search_text (id integer primary key, text text not null) strict;
INSERT INTO search_text VALUES(3,'are you there?');
INSERT INTO search_text VALUES(4,'i am.');
PRAGMA writable_schema=ON;
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','search_index','search_index',0,'CREATE VIRTUAL TABLE search_index using fts5 (
    text, content = search_text, content_rowid = id,
    tokenize = ''trigram case_sensitive 1'', detail = none, columnsize = 0
  )');
CREATE TABLE IF NOT EXISTS 'search_index_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO search_index_data VALUES(1,X'020f');
INSERT INTO search_index_data VALUES(10,X'000000000101010001010101');
INSERT INTO search_index_data VALUES(137438953473,X'00000058043020616d0402027468030202796f030103616d2e040202726503010365207903020272650301036865720301036920610401036f75200301037265200303013f030103746865030103752074030103796f7503040605050605060506060606040606');
CREATE TABLE IF NOT EXISTS 'search_index_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO search_index_idx VALUES(1,X'',2);
CREATE TABLE IF NOT EXISTS 'search_index_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO search_index_config VALUES('version',4);
CREATE TABLE imports (session_id text primary key, revision text not null, title text, head_id integer) strict;
INSERT INTO imports VALUES('20260301_090000_0a1b2c','[2,2,3,"Old times",null]','Old times',4);
CREATE TABLE last_import (id integer primary key check (id = 1), copied_at text not null) strict;
INSERT INTO last_import VALUES(1,'2026-12-25T08:41:20.706Z');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('entries',4);
CREATE INDEX sessions_by_use on sessions (updated_at);
CREATE INDEX entries_by_session on entries (session_id);
PRAGMA writable_schema=OFF;
COMMIT;
