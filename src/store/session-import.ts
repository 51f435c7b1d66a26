import {liveHolder} from '../kit/claims.ts';
import type {Entry, NewSession} from '../protocol/sessions.ts';
import {flatten, fold} from './search-index.ts';
import {addToSummary, insertEntry, type Summary, traitColumns} from './session-entries.ts';
import {LATEST, LONGEST_TITLE} from './session-lookup.ts';
import {removeSession} from './session-removal.ts';
import type {SessionDatabase} from './session-schema.ts';
import {letOthersWrite} from './sqlite-driver.ts';

const TRANSACTION_MS = 200;

export interface ImportedEntry {
  entry: Entry;
  createdAt: string;
  /** False for what is to be found by a search, but is no part of the conversation. */
  isLive: boolean;
}

export interface ImportedSession extends NewSession {
  id: string;
  title: string | null;
  created_at: string;
  updated_at: string;
  /** Changes whenever the original does. */
  revision: string;
  /** Called only when the session is to be written. */
  entries(): Iterable<ImportedEntry>;
}

export interface ImportSource {
  copiedAt: Date;
  /** The least recently used first, since a search takes a later entry for a newer one. */
  sessions: Iterator<ImportedSession>;
}

export interface ImportOptions {
  dryRun?: boolean | undefined;
  /** Gets the number of sessions done, after each transaction. */
  onProgress?: ((count: number) => void) | undefined;
}

export interface ImportOutcome {
  id: string;
  status: 'imported' | 'updated' | 'unchanged' | 'deleted_here' | 'continued_here' | 'in_use' | 'id_taken';
}

export async function importSessions(
  db: SessionDatabase,
  {sessions, copiedAt}: ImportSource,
  {dryRun, onProgress}: ImportOptions,
): Promise<ImportOutcome[]> {
  const outcomes: ImportOutcome[] = [];
  let next = sessions.next();
  while (!next.done) {
    await db
      .transaction()
      .setAccessMode(dryRun ? 'read only' : 'read write')
      .execute(async (transaction) => {
        const deadline = Date.now() + TRANSACTION_MS;
        for (; !next.done && Date.now() < deadline; next = sessions.next()) {
          const {status, ownTitle} = await compare(transaction, next.value);
          if (!dryRun && status === 'updated') await removeSession(transaction, next.value.id);
          if (!dryRun && (status === 'updated' || status === 'imported'))
            await write(transaction, next.value, ownTitle);
          outcomes.push({id: next.value.id, status});
        }
      });
    onProgress?.(outcomes.length);
    await letOthersWrite();
  }
  if (!dryRun) await db.replaceInto('last_import').values({id: 1, copied_at: copiedAt.toISOString()}).execute();
  return outcomes;
}

/** `ownTitle` is one that the user gave the session here. */
async function compare(
  transaction: SessionDatabase,
  {id, revision}: ImportedSession,
): Promise<{status: ImportOutcome['status']; ownTitle?: string | undefined}> {
  const earlier = await transaction.selectFrom('imports').selectAll().where('session_id', '=', id).executeTakeFirst();
  const here = await transaction
    .selectFrom('sessions')
    .select(['title', 'head_id', 'writer'])
    .where('id', '=', id)
    .executeTakeFirst();
  if (!earlier) return {status: here ? 'id_taken' : 'imported'};
  if (!here) return {status: 'deleted_here'};
  if (earlier.revision === revision) return {status: 'unchanged'};
  if (here.head_id !== earlier.head_id) return {status: 'continued_here'};
  if (liveHolder(here.writer) !== undefined) return {status: 'in_use'};
  return {status: 'updated', ownTitle: (here.title !== earlier.title && here.title) || undefined};
}

/** A changed session is written anew, since its original may have been compacted or undone as well as added to. */
async function write(transaction: SessionDatabase, session: ImportedSession, ownTitle?: string): Promise<void> {
  const {entries, revision, title: wanted, parentId, localModel, continuable, ...facts} = session;
  const {id, provider, model, cwd, source} = facts;
  const importedTitle = await freeTitle(transaction, wanted);
  const title = ownTitle ?? importedTitle;
  const summary: Summary = {
    provider,
    model,
    head_id: null,
    preview: '',
    message_count: 0,
    tool_call_count: 0,
    input_tokens: 0,
    output_tokens: 0,
  };
  await transaction
    .insertInto('sessions')
    .values({
      ...facts,
      ...summary,
      ...traitColumns({cwd, continuable: continuable ?? source === 'cli', localModel}),
      parent_id: parentId ?? null,
      use_order: Date.parse(facts.updated_at),
      title,
      title_key: title && fold(title),
    })
    .execute();
  for (const {entry, createdAt, isLive} of entries()) {
    const place = {session_id: id, parent_id: summary.head_id, created_at: createdAt};
    const entryId = await insertEntry(transaction, place, entry);
    if (!isLive) continue;
    summary.head_id = entryId;
    addToSummary(summary, entry);
  }
  await transaction.updateTable('sessions').set(summary).where('id', '=', id).execute();
  await transaction
    .replaceInto('imports')
    .values({session_id: id, revision, title: importedTitle, head_id: summary.head_id})
    .execute();
}

/** The title, with a number after it if it would name another session too. */
async function freeTitle(transaction: SessionDatabase, wanted: string | null): Promise<string | null> {
  const characters = [...flatten(wanted ?? '')];
  if (characters.length === 0) return null;
  for (let number = 1; ; number++) {
    const suffix = number > 1 ? ` (${number})` : '';
    const title = characters.slice(0, LONGEST_TITLE - suffix.length).join('') + suffix;
    const key = fold(title);
    const rival = await transaction
      .selectFrom('sessions')
      .select('id')
      .where((eb) => eb.or([eb('title_key', '=', key), eb('id', '=', key)]))
      .executeTakeFirst();
    if (!rival && key !== LATEST) return title;
  }
}
