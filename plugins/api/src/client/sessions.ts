import {HermesError} from 'hermes/kit';
import {errorCode} from 'hermes/shared';
import * as z from 'zod/mini';
import {listAudit} from '../audit.ts';
import {forgetSession} from '../database.ts';
import {type Call, limit, notFound, route, text} from '../route.ts';
import {isOver} from '../runs/record.ts';
import {type DocumentSession, place, placeOf, sessionOf, updateDocument} from './place.ts';
import {presentMessages, presentRun, presentSession} from './present.ts';

const noSession = (profile: string) => ({profile, session: null, messages: [], run: null});

/** Undefined when the session was deleted from a terminal, or never had a message. */
async function readSession(call: Call, session: DocumentSession) {
  const {db, runs} = call.server;
  const {id, profile, document_id: documentId} = session;
  const here = await placeOf(call, {profile, documentId});
  const agent = await here.agent();
  const info = await agent.find(id);
  if (!info) return undefined;
  // A copy, since the run may end while the rest is read.
  const run = structuredClone(await runs.latest(id));
  const history = await agent.transcript(id);
  const shown =
    run && !isOver(run) ? [...history.slice(0, run.before), {role: 'user' as const, content: run.input}] : history;
  return {
    profile,
    session: presentSession(session, {...info, preview: info.preview || (run?.input.slice(0, 100) ?? '')}),
    messages: presentMessages(shown, await listAudit(db, {sessionId: id}), here.hostTools),
    run: run ? presentRun(run) : null,
  };
}

async function requireSession(call: Call) {
  const detail = await readSession(call, await sessionOf(call, call.id));
  if (!detail) throw notFound('session');
  return detail;
}

async function listSessions({server}: Call, documentId: string, profile: string, query: string | undefined) {
  const all = server.db.selectFrom('sessions').selectAll().where('document_id', '=', documentId);
  const sessions = await all.where('profile', '=', profile).execute();
  if (sessions.length === 0) return [];
  const agent = await server.agents.get(profile);
  const search =
    query?.trim() && agent.request('session.search', {query, source: 'api', limit: Number.MAX_SAFE_INTEGER});
  const hits = search ? new Set((await search).hits.map(({id}) => id)) : undefined;
  const found = [];
  for (const session of sessions.filter(({id}) => hits?.has(id) ?? true)) {
    const info = await agent.find(session.id);
    if (info) found.push(presentSession(session, info));
  }
  return found;
}

export const sessionRoutes = [
  route({
    method: 'GET',
    path: '/session/current',
    summary: "A document's current session",
    input: place,
    async handle(input, call) {
      const {profile, sessionId} = await placeOf(call, input);
      return (sessionId && (await readSession(call, await sessionOf(call, sessionId)))) || noSession(profile);
    },
  }),
  route({
    method: 'POST',
    path: '/session/new',
    summary: "Leave a document's current session",
    input: place,
    async handle(input, call) {
      const {documentId, profile} = await placeOf(call, input);
      await updateDocument(call.server.db, documentId, {profile, session_id: null});
      return noSession(profile);
    },
  }),
  route({
    method: 'GET',
    path: '/sessions',
    summary: "List or search a document's sessions",
    input: {...place, query: z.optional(z.string().check(z.maxLength(500))), limit},
    async handle(input, call) {
      const {documentId, profile, profiles} = await placeOf(call, input);
      const lists = (input.profile ? [profile] : profiles).map((name) =>
        listSessions(call, documentId, name, input.query),
      );
      const sessions = (await Promise.all(lists)).flat().sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
      return {sessions: sessions.slice(0, input.limit ?? 50)};
    },
  }),
  route({
    method: 'GET',
    path: '/session/:id',
    summary: 'A session with its messages and latest run',
    input: {},
    handle: (_, call) => requireSession(call),
  }),
  route({
    method: 'POST',
    path: '/session/:id/resume',
    summary: "Make a session its document's current one",
    input: {},
    async handle(_, call) {
      const detail = await requireSession(call);
      await updateDocument(call.server.db, detail.session.documentId, {profile: detail.profile, session_id: call.id});
      return detail;
    },
  }),
  route({
    method: 'POST',
    path: '/session/:id/rename',
    summary: 'Give a session a title',
    input: {title: text(1000)},
    async handle({title}, call) {
      const session = await sessionOf(call, call.id);
      const agent = await call.server.agents.get(session.profile);
      try {
        return {session: presentSession(session, await agent.request('session.title', {session_id: call.id, title}))};
      } catch (error) {
        // The runtime's message names the other session, which may be another document's.
        if (errorCode(error) !== 'title_taken') throw error;
        throw new HermesError('title_conflict', 'Another session has that title.', {suggestion: 'Choose another.'});
      }
    },
  }),
  route({
    method: 'DELETE',
    path: '/session/:id',
    summary: 'Delete a session and its runs',
    input: {},
    async handle(_, call) {
      const {id, profile} = await sessionOf(call, call.id);
      await (await call.server.agents.get(profile)).delete(id);
      await forgetSession(call.server.db, id);
      return {deleted: true};
    },
  }),
];
