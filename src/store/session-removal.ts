import {sql} from 'kysely';
import {liveHolder} from '../kit/claims.ts';
import type {SessionInfo} from '../protocol/sessions.ts';
import {purgeIndex, unindexSession} from './search-index.ts';
import {recentSessions, requireFreeSession} from './session-lookup.ts';
import type {SessionDatabase} from './session-schema.ts';
import {letOthersWrite} from './sqlite-driver.ts';

const TRANSACTION_MS = 100;

export interface PruneOptions {
  /** Sessions last used before this time go. */
  before: Date;
  source?: string | undefined;
  dryRun?: boolean | undefined;
}

export interface PruneResult {
  sessions: SessionInfo[];
  /** Old enough, but in use. */
  skipped: SessionInfo[];
  /** The ids of the sessions that are gone, their children's included. */
  deleted: string[];
}

/** Resolves with the ids of the session and of all that worked for it. */
export async function deleteSession(db: SessionDatabase, id: string): Promise<string[]> {
  const deleted = await db.transaction().execute(async (transaction) => {
    const family = await familyOf(transaction, id);
    for (const member of family) await requireFreeSession(transaction, member);
    for (const member of family) await removeSession(transaction, member);
    return family;
  });
  await eraseTraces(db);
  return deleted;
}

/** The session, its children, their children and so on. */
async function familyOf(db: SessionDatabase, id: string): Promise<string[]> {
  const family = new Set([id]);
  for (const member of family) {
    const children = await db.selectFrom('sessions').select('id').where('parent_id', '=', member).execute();
    for (const child of children) family.add(child.id);
  }
  return [...family];
}

export async function pruneSessions(db: SessionDatabase, options: PruneOptions): Promise<PruneResult> {
  const {before, source, dryRun} = options;
  const stale = (database: SessionDatabase) =>
    recentSessions(database)
      .select('writer')
      .where('updated_at', '<', before.toISOString())
      .$if(source !== undefined, (sessions) => sessions.where('source', '=', source ?? ''));
  const result: PruneResult = {sessions: [], skipped: [], deleted: []};
  const admit = ({writer, ...session}: SessionInfo & {writer: string | null}) => {
    const isFree = liveHolder(writer) === undefined;
    (isFree ? result.sessions : result.skipped).push(session);
    return isFree;
  };

  const candidates = await stale(db).execute();
  if (dryRun) {
    for (const session of candidates) admit(session);
    return result;
  }
  while (candidates.length > 0) {
    await db.transaction().execute(async (transaction) => {
      const deadline = Date.now() + TRANSACTION_MS;
      for (let next = candidates.shift(); next; next = Date.now() < deadline ? candidates.shift() : undefined) {
        // It may have been resumed since it was listed.
        const session = await stale(transaction).where('id', '=', next.id).executeTakeFirst();
        if (!session || !admit(session)) continue;
        for (const member of await familyOf(transaction, session.id)) {
          await removeSession(transaction, member);
          result.deleted.push(member);
        }
      }
    });
    await letOthersWrite();
  }
  if (result.sessions.length > 0) await eraseTraces(db);
  return result;
}

export async function removeSession(transaction: SessionDatabase, id: string): Promise<void> {
  await unindexSession(transaction, id);
  await transaction.deleteFrom('sessions').where('id', '=', id).execute();
}

async function eraseTraces(db: SessionDatabase): Promise<void> {
  await purgeIndex(db);
  // While another process is in a transaction, the log's copy of the text stays until a later checkpoint.
  await sql`pragma wal_checkpoint(truncate)`.execute(db);
}
