import {HermesError, type PluginApi, type RuntimeEvent, withSpinner} from 'hermes/kit';
import {InterruptedError, oneLine} from 'hermes/shared';
import {tell} from './verify.ts';

const DEMONSTRATION =
  'Run `ls` to see what is in the current folder, then say in two sentences what you found. Change nothing.';

/** Runs the demonstration in a session that can change nothing. */
export async function demonstrate(api: PluginApi, signal: AbortSignal) {
  const session = await api.connect({source: 'setup'}).session({
    permissions: 'read-only',
    toolsets: ['terminal'],
    max_turns: 5,
    ignore_rules: true,
  });
  const tools: string[] = [];
  const clearLine = process.stderr.isTTY ? '\r\x1b[K' : '';
  const onEvent = (event: RuntimeEvent) => {
    if (event.type !== 'tool.complete') return;
    if (event.status === 'ok') tools.push(event.name);
    process.stderr.write(clearLine);
    tell(`  ${event.name}: ${oneLine(event.summary, 70)} (${event.status})`);
  };

  tell(`\nA first task, read-only:\n> ${DEMONSTRATION}`);
  const submit = () => session.prompt(DEMONSTRATION, {signal, onEvent});
  const {status, message, error, suggestion} = await withSpinner('Working…', submit).finally(() => session.close());
  if (status === 'interrupted') throw new InterruptedError();
  if (status === 'failed') {
    throw new HermesError('demonstration_failed', `The model is saved, but the demonstration failed. ${error}`, {
      suggestion: suggestion ?? undefined,
    });
  }
  if (tools.length === 0) tell('The model answered without using its tool. A larger one may suit an agent better.');
  return {session_id: session.id, tools, answer: message};
}
