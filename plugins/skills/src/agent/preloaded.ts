import type {PluginSession} from 'hermes/kit';

const KEY = 'skills.preloaded';

/** By skill, the position of the message that carries it. */
const positions = (session: PluginSession) => session.data<Record<string, number>>(KEY) ?? {};

/** The note is saved before its message, so it outlasts an undo of that message, and the position tells. */
export const holdsSkill = (session: PluginSession, name: string) =>
  (positions(session)[name] ?? Number.POSITIVE_INFINITY) < session.messages().length;

/** Notes that the next message carries the skill. */
export const notePreloaded = (session: PluginSession, name: string) =>
  session.setData(KEY, {...positions(session), [name]: session.messages().length});

export async function forgetPreloaded(session: PluginSession): Promise<undefined> {
  if (Object.keys(positions(session)).length > 0) await session.setData(KEY, {});
}
