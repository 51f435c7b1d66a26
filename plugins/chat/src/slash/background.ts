import {errorMessage, explainDenial, oneLine, plural} from 'hermes/shared';
import type {Handler} from './catalog.ts';
import {requireArgument} from './format.ts';
import {openSibling} from './sessions.ts';

export const background: Handler = async (args, context) => {
  const {api, state, session} = context;
  const text = requireArgument(args, '/background PROMPT');
  const session_id = await openSibling(context, {source: 'background', interactive: false});
  const name = `Background task "${oneLine(text, 40)}"`;

  async function work(): Promise<void> {
    try {
      const {status, message, error, denied} = await api.runtime.request('prompt.submit', {session_id, text});
      if (status === 'interrupted') return;
      const heading = `${name} ${error ? 'failed' : 'is done'} (/resume ${session_id})`;
      const body = [message, error, ...denied.map(explainDenial)].filter(Boolean).join('\n\n');
      const whole = `${heading}\n\n${body}`.trimEnd();
      session.notice(error ? 'warning' : 'info', 'background_done', whole, {report: {heading, body}});
    } finally {
      state.background.delete(session_id);
      if (api.session(session_id)) await api.runtime.request('session.close', {session_id});
    }
  }

  state.background.set(session_id, session.session_id);
  work().catch((error) => session.notice('warning', 'background_done', `${name} failed: ${errorMessage(error)}`));
  return `${name} has started. It asks nothing, so what needs approval is denied.`;
};

export const stop: Handler = async (_, {api, state, session, surface}) => {
  // A terminal has one user, whose tasks outlive /new.
  const tasks = [...state.background].filter(([, owner]) => surface === 'cli' || owner === session.session_id);
  for (const [session_id] of tasks) await api.runtime.request('session.interrupt', {session_id});
  const {interrupted} = await api.runtime.request('session.interrupt', {session_id: session.session_id});
  const stopped = [interrupted && 'the agent', tasks.length > 0 && plural(tasks.length, 'background task')];
  return stopped.some(Boolean) ? `Stopped ${stopped.filter(Boolean).join(' and ')}.` : 'The agent is not working.';
};
