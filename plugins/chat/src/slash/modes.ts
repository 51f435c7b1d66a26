import {type PermissionMode, UsageError} from 'hermes/kit';
import {PERMISSION_MODES} from 'hermes/shared';
import type {Handler} from './catalog.ts';
import {requireChoice} from './format.ts';

type Context = Parameters<Handler>[1];

const MEANINGS: Record<PermissionMode, string> = {
  'read-only': 'The agent reads, and changes nothing.',
  ask: 'Every edit and command asks first.',
  default: 'Dangerous commands and writes outside the folder ask first.',
  yolo: 'Everything runs without asking, except what approvals.deny names.',
};

async function setMode({api, state, session}: Context, permissions: PermissionMode): Promise<string> {
  const {session_id} = session;
  await api.runtime.request('session.configure', {session_id, permissions});
  if (permissions !== session.permissions) state.earlierModes.set(session_id, session.permissions);
  return `Permissions: ${permissions}. ${MEANINGS[permissions]}`;
}

async function toggle(context: Context, mode: 'yolo' | 'read-only'): Promise<string> {
  const {session, state, surface} = context;
  if (session.permissions !== mode) return setMode(context, mode);
  const earlier = state.earlierModes.get(session.session_id);
  if (!earlier && surface !== 'cli') {
    throw new UsageError('read_only', 'This session was opened read-only, so only its client can change that.');
  }
  return setMode(context, earlier ?? 'default');
}

export const modeHandlers: Record<string, Handler> = {
  yolo: (_, context) => toggle(context, 'yolo'),

  plan: async (prompt, context) =>
    prompt ? {text: await setMode(context, 'read-only'), prompt} : toggle(context, 'read-only'),

  async permissions(given, context) {
    const {session} = context;
    const choices = PERMISSION_MODES.map((value) => ({value, label: value, description: MEANINGS[value]}));
    const mode =
      given || (await session.ask({kind: 'pick', title: 'Permissions', choices, current: session.permissions}));
    return setMode(context, requireChoice(mode ?? session.permissions, PERMISSION_MODES, 'mode'));
  },
};
