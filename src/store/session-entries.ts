import {sql} from 'kysely';
import {head, oneLine} from '../kit/text.ts';
import {HermesError} from '../protocol/errors.ts';
import type {Entry, SessionTraits, StoredEntry, UsageEntry} from '../protocol/sessions.ts';
import {prepared} from './prepared.ts';
import {indexMessage} from './search-index.ts';
import type {SessionDatabase, SessionSchema} from './session-schema.ts';

const PREVIEW_LENGTH = 100;

const SUMMARY_COLUMNS = [
  'head_id',
  'preview',
  'provider',
  'model',
  'message_count',
  'tool_call_count',
  'input_tokens',
  'output_tokens',
] as const;

export type Summary = Pick<SessionSchema['sessions'], (typeof SUMMARY_COLUMNS)[number]>;

/** The head and its ancestors, oldest first. */
export async function readEntries(db: SessionDatabase, sessionId: string): Promise<StoredEntry[]> {
  const rows = await db
    .withRecursive('path(id)', (query) =>
      query
        .selectFrom('sessions')
        .select('head_id as id')
        .where('id', '=', sessionId)
        .unionAll(query.selectFrom('path').innerJoin('entries', 'entries.id', 'path.id').select('parent_id as id')),
    )
    .selectFrom('entries')
    .select(['id', 'created_at', 'body'])
    .where('id', 'in', (eb) => eb.selectFrom('path').select('path.id').$castTo<{id: number}>())
    .orderBy('id')
    .execute();
  try {
    return rows.map(({id, created_at, body}) => ({...JSON.parse(body), id, createdAt: created_at}));
  } catch (error) {
    throw new HermesError('database_corrupt', `An entry of session ${sessionId} is damaged.`, {
      suggestion: `Restore sessions.db from a backup, or run \`hermes sessions delete ${sessionId}\`.`,
      cause: error,
    });
  }
}

export async function readCalls(db: SessionDatabase, sessionId: string): Promise<UsageEntry[]> {
  const rows = await db
    .selectFrom('entries')
    .select('body')
    .where('session_id', '=', sessionId)
    .where('kind', '=', 'usage')
    .execute();
  return rows.map(({body}) => JSON.parse(body));
}

/** What was used last counts as the newest, even when earlier sessions were saved while the clock was ahead. */
export const nextUseOrder = (now: number) =>
  sql<number>`max(${now}, coalesce((select max(use_order) from sessions), 0) + 1)`;

export function traitColumns({cwd, continuable, localModel}: SessionTraits) {
  return {cwd, continuable: Number(continuable), local_model: localModel ? JSON.stringify(localModel) : null};
}

const selectSummary = prepared((db: SessionDatabase, {id, writer}: {id: string; writer: string}) =>
  db.selectFrom('sessions').select(SUMMARY_COLUMNS).where('id', '=', id).where('writer', '=', writer),
);
const updateSummary = prepared(
  (db: SessionDatabase, {id, now, ...columns}: Summary & {id: string; updated_at: string; now: number}) =>
    db
      .updateTable('sessions')
      .set({...columns, use_order: nextUseOrder(now)})
      .where('id', '=', id),
);
const insertRow = prepared((db: SessionDatabase, row: Omit<SessionSchema['entries'], 'id'>) =>
  db.insertInto('entries').values(row),
);

/** Adds entries after the head, provided that the session still bears the writer's claim. */
export function appendEntries(
  db: SessionDatabase,
  {id, writer}: {id: string; writer: string},
  entries: readonly Entry[],
  traits?: SessionTraits,
): Promise<void> {
  return db.transaction().execute(async (transaction) => {
    const [summary] = (await selectSummary(transaction, {id, writer})).rows;
    if (!summary) throw sessionLost(id);
    const now = new Date().toISOString();
    for (const entry of entries) {
      summary.head_id = await insertEntry(
        transaction,
        {session_id: id, parent_id: summary.head_id, created_at: now},
        entry,
      );
      addToSummary(summary, entry);
    }
    await updateSummary(transaction, {...summary, id, updated_at: now, now: Date.parse(now)});
    if (traits) await transaction.updateTable('sessions').set(traitColumns(traits)).where('id', '=', id).execute();
  });
}

/** Saves and indexes one entry, and returns its id. */
export async function insertEntry(
  transaction: SessionDatabase,
  place: {session_id: string; parent_id: number | null; created_at: string},
  entry: Entry,
): Promise<number> {
  const {insertId} = await insertRow(transaction, {...place, kind: entry.kind, body: JSON.stringify(entry)});
  if (entry.kind === 'message') await indexMessage(transaction, Number(insertId), entry.message);
  return Number(insertId);
}

/** Makes the last of the first `count` entries the head. The tokens that the others cost stay counted. */
export async function rewindEntries(
  db: SessionDatabase,
  claim: {id: string; writer: string},
  count: number,
): Promise<void> {
  const kept = (await readEntries(db, claim.id)).slice(0, count);
  const messages = kept.flatMap((entry) => (entry.kind === 'message' ? [entry.message] : []));
  const calls = messages.flatMap((message) => (message.role === 'assistant' && message.toolCalls) || []);
  const {numUpdatedRows} = await db
    .updateTable('sessions')
    .set({
      head_id: kept.at(-1)?.id ?? null,
      message_count: messages.length,
      tool_call_count: calls.length,
      ...(messages.length === 0 && {preview: ''}),
    })
    .where('id', '=', claim.id)
    .where('writer', '=', claim.writer)
    .executeTakeFirstOrThrow();
  if (!numUpdatedRows) throw sessionLost(claim.id);
}

/** See `SessionLog.reclaim`. A session that is gone, or that another process writes by now, stays lost. */
export async function reclaimSession(db: SessionDatabase, {id, writer}: {id: string; writer: string}) {
  if ((await selectSummary(db, {id, writer})).rows.length > 0) return false;
  const unclaimed = db.updateTable('sessions').where('id', '=', id).where('writer', 'is', null);
  if (!(await unclaimed.set({writer}).executeTakeFirstOrThrow()).numUpdatedRows) throw sessionLost(id);
  return true;
}

function sessionLost(id: string): HermesError {
  return new HermesError('session_lost', `Session ${id} was released, deleted or taken over by another process.`, {
    suggestion: `Resume it with \`hermes -r ${id}\`, or start a new one.`,
  });
}

export function addToSummary(summary: Summary, entry: Entry): void {
  if (entry.kind === 'usage') {
    if ((entry.purpose ?? 'chat') === 'chat') Object.assign(summary, {provider: entry.provider, model: entry.model});
    summary.input_tokens += wholeCount(entry.usage.inputTokens);
    summary.output_tokens += wholeCount(entry.usage.outputTokens);
  } else if (entry.kind === 'message') {
    const {message} = entry;
    summary.message_count += 1;
    if (message.role === 'assistant') summary.tool_call_count += message.toolCalls?.length ?? 0;
    if (message.role === 'user') summary.preview ||= previewOf(message.content);
  } else if (entry.kind === 'prompt') {
    // It comes before its message, and has no attachments in it.
    summary.preview ||= previewOf(entry.text);
  }
}

const previewOf = (text: string) => oneLine(head(text.trimStart(), 20 * PREVIEW_LENGTH), PREVIEW_LENGTH).toWellFormed();

/** A provider's odd token count must not keep its reply from being saved. */
function wholeCount(count: number): number {
  return count > 0 && count < 2 ** 32 ? Math.round(count) : 0;
}
