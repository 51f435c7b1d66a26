import {createHash} from 'node:crypto';
import {HermesError} from 'hermes/kit';
import type {Context} from 'hono';
import type {Caller} from '../caller.ts';
import {invalid} from '../errors.ts';

export const IDEMPOTENCY_HEADER = 'Idempotency-Key';
export const SESSION_HEADER = 'x-hermes-session-id';

/** What tells a repeated request from a new one. Both are hashes, so neither holds any of its text. */
export interface Idempotency {
  key: string;
  fingerprint: string;
}

const hash = (value: unknown) => createHash('sha256').update(JSON.stringify(value)).digest('hex');

/** A key belongs to one route and one caller, so nobody gets another's run by guessing it. */
export function idempotencyOf(context: Context, {grant}: Caller, input: object): Idempotency | undefined {
  const given = context.req.header(IDEMPOTENCY_HEADER);
  if (given === undefined) return undefined;
  if (!/^[ -~]{1,255}$/.test(given))
    throw invalid(`${IDEMPOTENCY_HEADER} must have 1 to 255 printable ASCII characters.`);
  // The same answer may be fetched in either form.
  const asked = {...input, stream: undefined, stream_options: undefined};
  return {
    key: hash([given, context.req.path, grant?.documentId, grant?.profiles]),
    fingerprint: hash([asked, context.req.header(SESSION_HEADER)]),
  };
}

export const keyConflict = (reason: string) =>
  new HermesError('idempotency_conflict', `That ${IDEMPOTENCY_HEADER} was used before, ${reason}.`, {
    suggestion: 'Send a new key to start another run.',
  });
