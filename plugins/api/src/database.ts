import {existsSync} from 'node:fs';
import {join} from 'node:path';
import type {Host, PluginApi} from 'hermes/kit';
import {type Kysely, sql} from 'kysely';

export interface AuditRow {
  audit_id: string;
  trace_id: string;
  session_id: string;
  run_id: string;
  tool_call_id: string;
  profile: string;
  document_id: string | null;
  tool: string;
  context_scope: string | null;
  summary: string;
  /** `started` until the call has ended. */
  status: string;
  created_at: string;
}

interface Tables {
  /** What a host's page is showing, and the tools that it offers, as JSON. */
  documents: {id: string; profile: string | null; session_id: string | null; tools: string | null};
  /** Which document a session belongs to. A stale one builds its system prompt again. */
  sessions: {id: string; profile: string; document_id: string; is_stale: number};
  /** Sessions under names that clients chose. */
  conversations: {profile: string; name: string; session_id: string};
  /** `record` and `events` are JSON. */
  runs: {
    id: string;
    profile: string;
    session_id: string;
    created_at: string;
    record: string;
    events: string | null;
    /** The claim of the process that carries it out. */
    owner: string | null;
    idempotency_key: string | null;
    fingerprint: string | null;
  };
  audit: AuditRow;
}

export type Database = Kysely<Tables>;

const MIGRATIONS = [
  `create table documents (id text primary key, profile text, session_id text, tools text);
   create table sessions (id text primary key, profile text not null, document_id text not null, is_stale integer not null);
   create index sessions_by_document on sessions (document_id);
   create table conversations (profile text not null, name text not null, session_id text not null, primary key (profile, name));
   create table runs (
     id text primary key, profile text not null, session_id text not null, created_at text not null,
     record text not null, events text
   );
   create index runs_by_session on runs (session_id);
   create index runs_by_age on runs (created_at);
   create table audit (
     audit_id text primary key, trace_id text not null, session_id text not null, run_id text not null,
     tool_call_id text not null, profile text not null, document_id text, tool text not null, context_scope text,
     summary text not null, status text not null, created_at text not null
   );
   create index audit_by_document on audit (document_id, tool);
   create index audit_by_session on audit (session_id);`,
  `alter table runs add column owner text;
   alter table runs add column idempotency_key text;
   alter table runs add column fingerprint text;
   create unique index runs_by_key on runs (idempotency_key) where idempotency_key is not null;`,
];

const KEPT_MS = 30 * 86_400_000;

export const recordsFile = (home: string) => ({
  path: join(home, 'api-server.db'),
  migrations: MIGRATIONS,
  requiredColumns: ['runs.record', 'audit.trace_id'],
});

/** The server's own records, for all the profiles that it serves. Messages are in each profile's sessions. */
export const openRecords = (host: Host) => host.openDatabase<Tables>(recordsFile(host.location.home));

export async function prune(db: Database): Promise<void> {
  const before = new Date(Date.now() - KEPT_MS).toISOString();
  await db.deleteFrom('runs').where('created_at', '<', before).execute();
}

/** Removes all that is kept about a deleted session, but for the audit. */
export function forgetSession(db: Database, id: string): Promise<void> {
  return db.transaction().execute(async (transaction) => {
    await transaction.updateTable('documents').set({session_id: null}).where('session_id', '=', id).execute();
    await transaction.deleteFrom('runs').where('session_id', '=', id).execute();
    await transaction.deleteFrom('conversations').where('session_id', '=', id).execute();
    await transaction.deleteFrom('sessions').where('id', '=', id).execute();
  });
}

/** For sessions that were deleted elsewhere, such as in a terminal. Their server ran in this profile or in the default one. */
export async function forgetSessions({profile, openDatabase}: PluginApi, ids: readonly string[]): Promise<void> {
  for (const home of new Set([profile.home, profile.root])) {
    const file = recordsFile(home);
    if (!existsSync(file.path)) continue;
    const db = await openDatabase<Tables>(file);
    try {
      for (const id of ids) await forgetSession(db, id);
      await sql`pragma wal_checkpoint(truncate)`.execute(db);
    } finally {
      await db.destroy();
    }
  }
}

export function renameProfileIn(db: Database, name: string, newName: string): Promise<void> {
  return db.transaction().execute(async (transaction) => {
    await transaction.deleteFrom('conversations').where('profile', '=', newName).execute();
    for (const table of ['documents', 'sessions', 'conversations', 'runs', 'audit'] as const) {
      await transaction.updateTable(table).set({profile: newName}).where('profile', '=', name).execute();
    }
  });
}
