import type Sqlite from 'better-sqlite3';
import {isLoopback} from '../kit/proxy.ts';
import {HermesError} from '../protocol/errors.ts';
import type {Message} from '../protocol/messages.ts';
import {CHILD_SOURCE, type Entry, type LocalModel} from '../protocol/sessions.ts';
import {count} from '../providers/json.ts';
import type {ImportedEntry, ImportedSession} from '../store/session-import.ts';
import {type Mask, MessageReader} from './messages.ts';
import {isoTime, type Row, text} from './values.ts';

/** Some providers refuse a history that starts with a reply, as one can after a compaction. */
const OPENING: Message = {role: 'user', content: '[The conversation so far]'};

/** The sessions of Hermes Agent's database that have messages. Only one is in memory at a time. */
export function* readSessions(sqlite: Sqlite.Database, path: string, mask: Mask): Generator<ImportedSession> {
  const columns = sqlite.prepare('select name from pragma_table_info(?)').pluck();
  if (!sqlite.prepare('select 1 from sqlite_master').get()) return;
  const has = (table: string, ...names: string[]) => names.every((name) => columns.all(table).includes(name));
  if (!has('sessions', 'id') || !has('messages', 'id', 'session_id', 'role', 'content', 'timestamp')) {
    throw new HermesError('database_foreign', `${path} lacks the tables in which Hermes Agent keeps sessions.`, {
      suggestion: 'Check that HERMES_HOME names the home that Hermes Agent uses.',
    });
  }

  const isActive = has('messages', 'active') ? 'active is not 0' : '1';
  const tallies = sqlite
    .prepare<[], Row>(
      `select session_id, max(timestamp) as last_at, count(*) as rows, max(id) as last_id,
        total(id * (${isActive})) as active_ids
      from messages where role in ('user', 'assistant', 'tool') group by session_id order by last_at, last_id`,
    )
    .all();
  const sessionRow = sqlite.prepare<[unknown], Row>('select * from sessions where id = ?');
  const messageRows = sqlite.prepare<[unknown], Row>('select * from messages where session_id = ? order by id');

  for (const tally of tallies) {
    const row = sessionRow.get(tally.session_id) ?? {};
    const created_at = isoTime(row.started_at) ?? isoTime(tally.last_at) ?? new Date(0).toISOString();
    const usage = usageOf(row);
    const isChild = text(row.model_config).includes('"_delegate_from"');
    yield {
      id: text(tally.session_id),
      title: text(row.title) || null,
      source: isChild ? CHILD_SOURCE : text(row.source) || 'cli',
      parentId: (isChild && text(row.parent_session_id)) || undefined,
      localModel: localModelOf(usage, text(row.billing_base_url)),
      cwd: text(row.cwd),
      provider: usage.provider,
      model: usage.model,
      created_at,
      updated_at: isoTime(tally.last_at) ?? created_at,
      revision: JSON.stringify([tally.rows, tally.last_id, tally.active_ids, row.title, row.output_tokens]),
      *entries() {
        yield {entry: usage, createdAt: created_at, isLive: true};
        yield* entriesOf(messageRows.iterate(tally.session_id), created_at, mask);
      },
    };
  }
}

function localModelOf({provider, model}: Entry & {kind: 'usage'}, address: string): LocalModel | undefined {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !isLoopback(url)) return undefined;
  return {provider: provider === 'unknown' ? 'custom' : provider, model, address: url.origin + url.pathname};
}

/** The session's totals, as one call. Its purpose keeps them from being taken for the size of the context. */
function usageOf(row: Row): Entry & {kind: 'usage'} {
  const cacheReadTokens = count(row.cache_read_tokens);
  const cacheWriteTokens = count(row.cache_write_tokens);
  return {
    kind: 'usage',
    purpose: 'import',
    provider: text(row.billing_provider) || 'unknown',
    model: text(row.model) || 'unknown',
    costUsd: Number(row.actual_cost_usd) || Number(row.estimated_cost_usd) || undefined,
    usage: {
      // Hermes Agent's count leaves out what was cached.
      inputTokens: count(row.input_tokens) + cacheReadTokens + cacheWriteTokens,
      outputTokens: count(row.output_tokens),
      cacheReadTokens,
      cacheWriteTokens,
      reasoningTokens: count(row.reasoning_tokens),
      estimated: false,
    },
  };
}

function* entriesOf(rows: Iterable<Row>, startedAt: string, mask: Mask): Generator<ImportedEntry> {
  const [live, inactive] = [new MessageReader(mask), new MessageReader(mask)];
  let hasOpened = false;
  for (const row of rows) {
    const isLive = row.active !== 0;
    const message = (isLive ? live : inactive).read(row);
    if (!message) continue;
    const entries: Entry[] = [{kind: 'message', message}];
    if (isLive && message.role === 'user') {
      entries.unshift({kind: 'prompt', text: message.content});
      hasOpened = true;
    } else if (isLive && message.role === 'assistant') {
      if (!hasOpened) entries.unshift({kind: 'message', message: OPENING});
      hasOpened = true;
      // A call without a result may have run, and the model must not be told otherwise.
      for (const {id} of message.toolCalls ?? []) entries.push({kind: 'tool_started', toolCallId: id});
    }
    const createdAt = isoTime(row.timestamp) ?? startedAt;
    for (const entry of entries) yield {entry, createdAt, isLive};
  }
}
