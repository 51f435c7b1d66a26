import {explainDenial} from '../kit/denials.ts';
import {requireArgument} from '../kit/slash-text.ts';
import {oneLine, plural} from '../kit/text.ts';
import {errorMessage} from '../protocol/errors.ts';
import type {Handler} from './handler.ts';
import {openSibling} from './sessions.ts';

export const background: Handler = async (args, context) => {
  const {state, session} = context;
  const text = requireArgument(args, '/background PROMPT');
  const task = await openSibling(context, {source: 'background', interactive: false});
  const name = `Background task "${oneLine(text, 40)}"`;

  async function work(): Promise<void> {
    try {
      const {status, message, error, denied} = await task.prompt(text);
      if (status === 'interrupted') return;
      const heading = `${name} ${error ? 'failed' : 'is done'} (/resume ${task.id})`;
      const body = [message, error, ...denied.map(explainDenial)].filter(Boolean).join('\n\n');
      const whole = `${heading}\n\n${body}`.trimEnd();
      session.notice(error ? 'warning' : 'info', 'background_done', whole, {report: {heading, body}});
    } finally {
      state.background.delete(task.id);
      await task.close();
    }
  }

  state.background.set(task.id, session.session_id);
  work().catch((error) => session.notice('warning', 'background_done', `${name} failed: ${errorMessage(error)}`));
  return `${name} has started. It asks nothing, so what needs approval is denied.`;
};

export const stop: Handler = async (_, {api, state, handle}) => {
  const tasks = [...state.background].filter(([, owner]) => owner === handle.id);
  await Promise.all(tasks.map(([id]) => api.handle(id).interrupt()));
  const interrupted = await handle.interrupt();
  const stopped = [interrupted && 'the agent', tasks.length > 0 && plural(tasks.length, 'background task')];
  return stopped.some(Boolean) ? `Stopped ${stopped.filter(Boolean).join(' and ')}.` : 'The agent is not working.';
};
