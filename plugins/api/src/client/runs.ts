import {HermesError} from 'hermes/kit';
import * as z from 'zod/mini';
import type {Agent} from '../agent.ts';
import {type Call, invalid, name, route} from '../route.ts';
import type {RunRecord} from '../runs/record.ts';
import {liveRunOf, runOf, sendEvents, steerRun, stopRun} from '../runs/requests.ts';
import {place, placeOf, sessionOf, updateDocument} from './place.ts';
import {presentRun} from './present.ts';
import {catalogOf} from './profiles.ts';

const prompt = z.string().check(z.minLength(1));

const runInput = {
  ...place,
  input: prompt,
  sessionId: z.nullish(name),
  context: z.nullish(
    z.object({scope: z.enum(['page', 'selection', 'block', 'options']), summary: z.string().check(z.maxLength(8000))}),
  ),
  toolsets: z.optional(z.array(name)),
  model: z.optional(name),
  traceId: z.optional(z.string().check(z.regex(/^[\w.:-]{1,128}$/))),
};
type RunInput = Omit<z.infer<z.ZodMiniObject<typeof runInput>>, 'context'> & {context?: RunRecord['context'] | null};

async function startRun(call: Call, input: RunInput, beforeRun?: (agent: Agent) => Promise<void>) {
  const {caller, server} = call;
  const session = input.sessionId ? await sessionOf(call, input.sessionId) : undefined;
  const here = await placeOf(call, {documentId: session?.document_id, profile: session?.profile, ...input});
  const {documentId, profile} = here;
  if (session && (session.profile !== profile || session.document_id !== documentId)) {
    throw invalid('A session keeps its profile and its document. Leave sessionId out to start another.');
  }
  const toolsets = input.toolsets ?? caller.grant?.toolsets;
  caller.requireToolsets(toolsets);
  if (input.model) caller.requireKey('Choosing a model');
  const choice = input.model ? (await catalogOf(await here.agent())).resolve(input.model) : undefined;

  const run = await server.runs.start({
    ...input,
    documentId,
    profile,
    sessionId: session?.id,
    context: input.context ?? undefined,
    options: {toolsets, interactive: true, provider: choice?.provider ?? '', model: choice?.model ?? ''},
    reload: Boolean(session?.is_stale),
    hostTools: here.hostTools,
    idempotency: call.idempotency,
    async prepare(agent, id) {
      await beforeRun?.(agent);
      const row = {id, profile, document_id: documentId, is_stale: 0};
      await server.db.replaceInto('sessions').values(row).execute();
      await updateDocument(server.db, documentId, {profile, session_id: id});
    },
  });
  return presentRun(run.record);
}

async function retry(call: Call) {
  const run = await runOf(call);
  const {sessionId, input, context, toolsets, model, traceId} = run;
  // A first run that was stopped in the queue leaves no session behind.
  const exists = await (await call.server.agents.get(run.profile)).find(sessionId);
  const again = {
    documentId: run.documentId ?? undefined,
    profile: run.profile,
    input,
    context,
    toolsets,
    model,
    traceId,
  };
  if (!exists) return startRun(call, again);
  return startRun(call, {...again, sessionId}, async (agent) => {
    const {length} = await agent.history(sessionId);
    if ((await call.server.runs.latest(sessionId))?.runId !== run.runId || length !== (run.after ?? length)) {
      throw new HermesError('run_conflict', 'The session has gone on since that run, so it cannot be retried.');
    }
    if (length > run.before) await agent.request('session.undo', {session_id: sessionId});
  });
}

export const runRoutes = [
  route({
    method: 'POST',
    path: '/run',
    summary: 'Start a run',
    status: 202,
    startsRun: true,
    input: runInput,
    handle: (input, call) => startRun(call, input),
  }),
  route({
    method: 'GET',
    path: '/run/:id',
    summary: 'Show a run',
    input: {},
    handle: async (_, call) => presentRun(await runOf(call)),
  }),
  route({
    method: 'GET',
    path: '/run/:id/events',
    summary: "Follow a run's numbered events",
    streams: 'always',
    input: {after: z.optional(z.string())},
    handle: ({after}, call) => sendEvents(call, after, (event) => event),
  }),
  route({
    method: 'POST',
    path: '/run/:id/stop',
    summary: 'Stop a run',
    input: {},
    handle: async (_, call) => presentRun(await stopRun(call)),
  }),
  route({
    method: 'POST',
    path: '/run/:id/retry',
    summary: "Run a session's last prompt again",
    status: 202,
    startsRun: true,
    input: {},
    handle: (_, call) => retry(call),
  }),
  route({
    method: 'POST',
    path: '/run/:id/steer',
    summary: 'Give a working run more words',
    input: {input: prompt},
    handle: ({input}, call) => steerRun(call, input),
  }),
  route({
    method: 'POST',
    path: '/run/:id/answer',
    summary: 'Answer an approval or a question',
    input: {questionId: name, answer: z.nullable(z.string())},
    async handle({questionId, answer}, call) {
      const run = await liveRunOf(call);
      const isApproval = run?.questions.get(questionId)?.event === 'approval.request';
      if (isApproval && answer === 'always') call.caller.requireKey('Approving for always');
      return {accepted: (await run?.answer(questionId, answer)) ?? false};
    },
  }),
];
