import {HermesError} from 'hermes/kit';
import type {Database} from '../database.ts';
import {notFound} from '../errors.ts';
import {hasHostedModel} from '../profile-model.ts';
import type {RunRequest, Runs} from '../runs/runs.ts';
import type {ServedProfile, ServedProfiles} from '../served-profiles.ts';
import {continuing} from './conversations.ts';

interface Parts {
  db: Database;
  profiles: ServedProfiles;
  runs: Runs;
}

interface Asked {
  previousId: string | null | undefined;
  /** The name of a conversation. */
  name: string | null | undefined;
  messages: Thread['earlier'];
  isUnkept: boolean;
}

interface Thread {
  /** The session to go on in, if the request can. */
  sessionId: string | undefined;
  /** Its text, for a request that starts a new session instead. */
  earlier: NonNullable<RunRequest['messages']>;
  /** It ran on this machine's model, and the profile's is now a hosted one. */
  isStranded: boolean;
}

async function threadOf({api}: ServedProfile, session_id: string, length?: number): Promise<Thread> {
  const {messages, local} = await api.runtime.request('session.history', {session_id});
  return {
    sessionId: messages.length === (length ?? messages.length) ? session_id : undefined,
    earlier: messages
      .slice(0, length)
      .flatMap(({role, content}) => (role === 'tool' || !content.trim() ? [] : [{role, content}])),
    isStranded: local && (await hasHostedModel(api)),
  };
}

/** The same session while that response is its last word; else a new one with the text up to there. */
async function following({profiles, runs}: Parts, profile: string, responseId: string): Promise<Thread> {
  const previous = await runs.find(responseId);
  if (!previous) throw notFound('response');
  const served = await profiles.get(previous.profile);
  if (!(await served.sessions.find(previous.sessionId))) throw notFound('response');
  const thread = await threadOf(served, previous.sessionId, previous.after);
  // Naming another profile as the model is the client's own choice of where the text goes.
  return previous.profile === profile ? thread : {...thread, sessionId: undefined, isStranded: false};
}

/** Where a request goes on. One that is not stored reads a saved conversation, but adds nothing to it. */
export async function responsePlace(
  parts: Parts,
  profile: string,
  {previousId, name, messages, isUnkept}: Asked,
): Promise<Pick<RunRequest, 'sessionId' | 'messages' | 'prepare'>> {
  const named = await continuing(parts, profile, name);
  if (name && !isUnkept) return {...named, messages};
  const thread = previousId
    ? await following(parts, profile, previousId)
    : named.sessionId && (await threadOf(await parts.profiles.get(profile), named.sessionId));
  if (!thread) return {messages};
  if (thread.sessionId && messages.length === 0 && !isUnkept) return {sessionId: thread.sessionId};
  if (thread.isStranded) {
    throw new HermesError(
      'model_conflict',
      "That conversation ran on this machine's model, so it is not copied to a hosted one.",
      {
        suggestion: 'Go on from its last response with store on, or send the earlier messages yourself.',
      },
    );
  }
  return {messages: [...thread.earlier, ...messages]};
}
