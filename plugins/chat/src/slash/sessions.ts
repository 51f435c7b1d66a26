import type {SessionInfo, SessionOptions} from 'hermes/kit';
import {oneLine, plural} from 'hermes/shared';
import type {Handler} from './catalog.ts';
import {defaultInstructions} from './personality.ts';

type Context = Parameters<Handler>[1];

const PICKER_SESSIONS = 200;

/** An empty session that works like the current one, within the same limits. */
export async function openSibling({api, session, surface}: Context, options: SessionOptions & {source?: string} = {}) {
  const {session_id} = await api.runtime.request('session.create', {
    follows_session_id: session.session_id,
    // In the terminal a personality lasts for one session. Another client's instructions are its own.
    instructions: surface === 'cli' ? (defaultInstructions(api) ?? '') : undefined,
    ...options,
  });
  return session_id;
}

/** Hands over to a session that was just opened, or closes it again when its title is refused. */
async function switchTo({api, state, session}: Context, session_id: string, title = '') {
  try {
    if (title) await api.runtime.request('session.title', {session_id, title});
  } catch (error) {
    await api.runtime.request('session.close', {session_id});
    throw error;
  }
  const earlierMode = state.earlierModes.get(session.session_id);
  if (earlierMode) state.earlierModes.set(session_id, earlierMode);
  return {session_id};
}

function ageOf(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 60) return minutes < 1 ? 'just now' : `${minutes}m ago`;
  return minutes < 1440 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / 1440)}d ago`;
}

const nameOf = ({title, preview, id}: SessionInfo) => oneLine(title ?? (preview || id), 60);

async function pickSession({api, session}: Context): Promise<{id: string | undefined} | string> {
  const {sessions} = await api.runtime.request('session.list', {limit: PICKER_SESSIONS});
  const others = sessions.filter(({id, message_count}) => id !== session.session_id && message_count > 0);
  if (others.length === 0) return 'There is no earlier session.';
  const choices = others.map((info) => ({
    value: info.id,
    label: `${nameOf(info)} · ${ageOf(info.updated_at)}`,
    description: `${info.id} · ${plural(info.message_count, 'message')} · ${info.cwd}`,
  }));
  if (session.interactive) return {id: await session.ask({kind: 'pick', title: 'Resume', choices})};
  return choices
    .slice(0, 10)
    .map(({value, label}) => `/resume ${value}  ${label}`)
    .join('\n');
}

export const sessionHandlers: Record<string, Handler> = {
  new: async (title, context) => ({
    ...(await switchTo(context, await openSibling(context), title)),
    text: 'Started a new session.',
  }),

  clear: async (_, context) => ({
    ...(await switchTo(context, await openSibling(context))),
    action: {name: 'clear', args: ''},
  }),

  async branch(title, context) {
    const from = context.session.session_id;
    const {session_id} = await context.api.runtime.request('session.branch', {session_id: from});
    return {...(await switchTo(context, session_id, title)), text: `This is a copy. Go back with /resume ${from}`};
  },

  async resume(reference, context) {
    const {api, session, surface} = context;
    const picked = reference
      ? await api.runtime.request('session.find', {reference, cwd: session.cwd, source: session.source})
      : await pickSession(context);
    if (typeof picked === 'string') return picked;
    if (picked.id === undefined) return undefined;
    if (picked.id === session.session_id) return 'That is this session.';
    const {session_id} = await api.runtime.request('session.resume', {
      follows_session_id: session.session_id,
      reference: picked.id,
    });
    const shown = surface === 'cli' ? {action: {name: 'recap', args: ''}} : {text: `Resumed ${session_id}.`};
    return {...(await switchTo(context, session_id)), ...shown};
  },

  async title(title, {api, session: {session_id}}) {
    const info = await (title
      ? api.runtime.request('session.title', {session_id, title})
      : api.runtime.request('session.find', {reference: session_id}));
    return info.title ? `Title: ${info.title}` : 'This session has no title. Give it one with /title TEXT';
  },
};
