import {HermesError, type Runtime, withSpinner} from 'hermes/kit';
import {InterruptedError, oneLine} from 'hermes/shared';
import {tell} from './verify.ts';

const DEMONSTRATION =
  'Run `ls` to see what is in the current folder, then say in two sentences what you found. Change nothing.';

/** Runs the demonstration in a session that can change nothing. */
export async function demonstrate(runtime: Runtime, signal: AbortSignal) {
  const {session_id} = await runtime.request('session.create', {
    source: 'setup',
    permissions: 'read-only',
    toolsets: ['terminal'],
    max_turns: 5,
    ignore_rules: true,
  });
  const tools: string[] = [];
  const clearLine = process.stderr.isTTY ? '\r\x1b[K' : '';
  const unsubscribe = runtime.subscribe((event) => {
    if (event.type !== 'tool.complete' || event.session_id !== session_id) return;
    if (event.status === 'ok') tools.push(event.name);
    process.stderr.write(clearLine);
    tell(`  ${event.name}: ${oneLine(event.summary, 70)} (${event.status})`);
  });
  signal.addEventListener('abort', () => void runtime.request('session.interrupt', {session_id}));

  tell(`\nA first task, read-only:\n> ${DEMONSTRATION}`);
  const submit = () => runtime.request('prompt.submit', {session_id, text: DEMONSTRATION});
  const {status, message, error, suggestion} = await withSpinner('Working…', submit).finally(unsubscribe);
  if (status === 'interrupted') throw new InterruptedError();
  if (status === 'failed') {
    throw new HermesError('demonstration_failed', `The model is saved, but the demonstration failed. ${error}`, {
      suggestion: suggestion ?? undefined,
    });
  }
  if (tools.length === 0) tell('The model answered without using its tool. A larger one may suit an agent better.');
  return {session_id, tools, answer: message};
}
