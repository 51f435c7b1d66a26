import {type Client, type Runtime, type SessionHandle, UsageError} from 'hermes/kit';
import {notOpen} from '../errors.ts';
import type {Fields} from './peer.ts';

/** What a method may use of the connection that called it. */
export interface Caller {
  client: Client;
  /** For the requests that need no open session. */
  runtime: Runtime;
  /** Tells of a failure that no request is waiting for. */
  report(error: unknown, origin: Fields): void;
}

/** The parameters are as the client sent them. What goes on to the runtime is checked there. */
export type Method = (params: Fields, caller: Caller) => Promise<unknown>;

/** The caller's open session that `session_id` names. */
export function openSession(params: Fields, client: Client): SessionHandle {
  const id = text(params, 'session_id');
  const session = client.get(id);
  if (!session) throw notOpen(id, 'Call session.create or session.resume first.');
  return session;
}

export function refuseForeign(id: string, client: Client): void {
  if (client.isForeign(id)) throw new UsageError('session_in_use', `Another client has the session ${id} open.`);
}

export function optionalText(params: Fields, name: string): string | undefined {
  return params[name] === undefined ? undefined : text(params, name);
}

export function text(params: Fields, name: string): string {
  const value = params[name];
  if (typeof value === 'string') return value;
  throw new UsageError('invalid_params', `The parameter "${name}" must be a string.`);
}
