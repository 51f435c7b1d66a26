import type {Expression, SqlBool} from 'kysely';
import {head, tail} from '../kit/text.ts';
import {UsageError} from '../protocol/errors.ts';
import type {Message} from '../protocol/messages.ts';
import type {SearchHit} from '../protocol/sessions.ts';
import {completeIndex, fold, foldCase, searchableText} from './search-index.ts';
import {conditionOf, contains, recentSessions, type SessionFilter} from './session-lookup.ts';
import type {SessionDatabase} from './session-schema.ts';

const LONGEST_QUERY = 1000;
const SNIPPET_BEFORE = 30;
const SNIPPET_AFTER = 70;

/** One hit for each session: those found by title, then by their newest matching message. */
export async function searchSessions(db: SessionDatabase, query: string, filter: SessionFilter): Promise<SearchHit[]> {
  const terms = parseQuery(query);
  const {limit = Number.MAX_SAFE_INTEGER} = filter;
  const isWanted = await conditionOf(db, filter);
  await completeIndex(db);
  return db
    .transaction()
    .setAccessMode('read only')
    .execute(async (snapshot) => {
      const titled = await recentSessions(snapshot)
        .where((eb) => eb.and(terms.map((term) => contains('title_key', term))))
        .where(isWanted)
        .limit(limit)
        .execute();
      const hits = titled.map(
        (session): SearchHit => ({...session, match: {in: 'title', entry_id: null, snippet: session.title ?? ''}}),
      );

      const seen = new Set(titled.map(({id}) => id));
      const entryIds: number[] = [];
      for await (const {id, session_id} of matchingEntries(snapshot, terms, isWanted).stream()) {
        if (seen.size >= limit) break;
        if (!seen.has(session_id)) entryIds.push(id);
        seen.add(session_id);
      }
      for (const id of entryIds) hits.push(await describeHit(snapshot, id, terms));
      return hits;
    });
}

/** Words, and phrases in double quotes. Nothing else has a meaning. */
function parseQuery(query: string): string[] {
  const terms = [...fold(query).matchAll(/"([^"]+)"(?= |$)|\S+/g)].map(([word, phrase]) => phrase ?? word);
  if (terms.length === 0 || query.length > LONGEST_QUERY) {
    throw new UsageError('invalid_query', `A search needs some text, of at most ${LONGEST_QUERY} characters.`, {
      suggestion: 'Give a few words, as in `hermes sessions search nginx timeout`.',
    });
  }
  return [...new Set(terms)];
}

/** The index keeps no positions, so it only narrows the search; the text decides. Newest first. */
function matchingEntries(db: SessionDatabase, terms: string[], isWanted: Expression<SqlBool>) {
  const trigrams = [...new Set(terms.flatMap(trigramsOf))].map((trigram) => `"${trigram.replaceAll('"', '""')}"`);
  const candidates =
    trigrams.length > 0
      ? db.selectFrom('search_index').select('rowid as id').where('search_index', 'match', trigrams.join(' '))
      : db.selectFrom('search_text').select('id');
  // A cross join fixes the order of the loops, so that rows arrive sorted and reading can stop early.
  return db
    .selectFrom(candidates.as('candidate'))
    .crossJoin('search_text')
    .crossJoin('entries')
    .crossJoin('sessions')
    .whereRef('search_text.id', '=', 'candidate.id')
    .whereRef('entries.id', '=', 'candidate.id')
    .where((eb) => eb.and(terms.map((term) => contains('search_text.text', term))))
    .whereRef('sessions.id', '=', 'entries.session_id')
    .where(isWanted)
    .select(['entries.id', 'session_id'])
    .orderBy('candidate.id', 'desc');
}

function trigramsOf(term: string): string[] {
  const characters = [...term];
  return characters.slice(2).map((_, start) => characters.slice(start, start + 3).join(''));
}

async function describeHit(db: SessionDatabase, entryId: number, terms: string[]): Promise<SearchHit> {
  const {session_id, body} = await db
    .selectFrom('entries')
    .select(['session_id', 'body'])
    .where('id', '=', entryId)
    .executeTakeFirstOrThrow();
  const session = await recentSessions(db).where('id', '=', session_id).executeTakeFirstOrThrow();
  const message: Message = JSON.parse(body).message;
  return {...session, match: {in: message.role, entry_id: entryId, snippet: snippet(searchableText(message), terms)}};
}

/** The text around the longest term, which is likely the rarest. */
function snippet(text: string, terms: string[]): string {
  const longest = terms.reduce((best, term) => (term.length > best.length ? term : best));
  const position = Math.max(0, foldCase(text).indexOf(longest));
  const before = tail(text.slice(0, position), SNIPPET_BEFORE);
  const after = head(text.slice(position), Math.max(SNIPPET_AFTER, longest.length));
  return `${before.length < position ? '…' : ''}${before}${after}${position + after.length < text.length ? '…' : ''}`;
}
