import {HermesError} from 'hermes/kit';
import {forgetSession} from '../database.ts';
import {type Call, invalid, notFound} from '../route.ts';
import {isOver, type RunEvent, type RunRecord} from './record.ts';
import {frame} from './streams.ts';

/** The run that the path names. One that the token may not see, or whose session was deleted, does not exist. */
export async function runOf({server, caller, id}: Call): Promise<RunRecord> {
  const record = await server.runs.find(id);
  if (!record || !caller.maySee(record.profile, record.documentId)) throw notFound('run');
  // A run that left its session empty never saved it.
  if (server.runs.live(id) || record.after === 0) return record;
  if (await (await server.agents.get(record.profile)).find(record.sessionId)) return record;
  // After a crash, a session that was never saved looks like a deleted one. The run still has to read as failed.
  if (record.after === undefined && record.before === 0) return {...record, input: '', context: undefined};
  await forgetSession(server.db, record.sessionId);
  throw notFound('run');
}

/** Only the server that carries a run out can stop it, steer it or answer it. */
async function ownRunOf(call: Call): Promise<RunRecord> {
  const record = await runOf(call);
  if (isOver(record) || call.server.runs.live(call.id)) return record;
  throw new HermesError('run_in_use', 'Another server of this home is carrying out that run.', {
    suggestion: 'Send this request to that server.',
  });
}

/** The same run while it lasts, for a caller who wants a say in it and so needs all its toolsets. */
export async function liveRunOf(call: Call) {
  call.caller.requireToolsets((await ownRunOf(call)).toolsets);
  return call.server.runs.live(call.id);
}

export async function stopRun(call: Call): Promise<RunRecord> {
  const record = await ownRunOf(call);
  await call.server.runs.stop(record.runId);
  return record;
}

export async function steerRun(call: Call, text: string): Promise<{accepted: boolean}> {
  const run = await liveRunOf(call);
  return run ? run.agent.request('session.steer', {session_id: run.record.sessionId, text}) : {accepted: false};
}

export async function sendEvents(call: Call, query: string | undefined, present: (event: RunEvent) => object) {
  const {server, context} = call;
  const last = context.req.header('last-event-id') || query || '0';
  if (!/^\d{1,15}$/.test(last)) throw invalid('Last-Event-ID must be the number of an event.');
  const after = Number(last);
  const log = await server.runs.log(await runOf(call), after);
  server.streams.requireRoom();
  return server.streams.send(context, log, {
    after,
    render: (event, id) => frame(present({...event, runId: call.id}), `id: ${id}`),
  });
}
