import type {ContentfulStatusCode} from 'hono/utils/http-status';
import {ExitCode, isHermesError} from '../protocol/errors.ts';

/** By the ending of an error's code, so that a plugin picks a status by naming its error. */
const STATUSES: [RegExp, ContentfulStatusCode][] = [
  [/^unauthorized$/, 401],
  [/forbidden$/, 403],
  [/not_found$|^unknown_(profile|skill|method)$|^no_such_file$/, 404],
  [/(conflict|busy|in_use|refused|exists)$/, 409],
  [/^(outside_skill|not_text)$/, 400],
  [/too_large$/, 413],
  [/too_many$/, 429],
  [/(unavailable|not_configured|key_missing|not_trusted)$/, 503],
];

export function statusOf(error: unknown): ContentfulStatusCode {
  if (!isHermesError(error)) return 500;
  return STATUSES.find(([ending]) => ending.test(error.code))?.[1] ?? (error.exitCode === ExitCode.usage ? 400 : 500);
}
