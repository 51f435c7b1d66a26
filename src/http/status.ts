import type {ContentfulStatusCode} from 'hono/utils/http-status';
import type {ErrorStatuses} from '../kit/http.ts';
import {ExitCode, isHermesError} from '../protocol/errors.ts';

/** The errors of the core that a route may pass on. Each plugin adds its own. */
const CORE_STATUSES: ErrorStatuses = {
  401: ['unauthorized'],
  403: ['forbidden'],
  404: ['not_found', 'session_not_found', 'unknown_profile', 'unknown_method'],
  409: ['session_busy', 'session_in_use', 'session_lost', 'profile_in_use', 'profile_exists'],
  413: ['body_too_large', 'file_too_large'],
  503: [
    'model_unavailable',
    'model_not_configured',
    'key_missing',
    'project_not_trusted',
    'backend_unavailable',
    'sqlite_unavailable',
  ],
};

/** The HTTP status of each error code that one server knows. */
export class Statuses {
  readonly #byCode = new Map<string, number>();

  constructor() {
    this.add(CORE_STATUSES);
  }

  add(table: ErrorStatuses): void {
    for (const [status, codes] of Object.entries(table)) {
      for (const code of codes) this.#byCode.set(code, Number(status));
    }
  }

  of(error: unknown): ContentfulStatusCode {
    if (!isHermesError(error)) return 500;
    return (this.#byCode.get(error.code) ?? (error.exitCode === ExitCode.usage ? 400 : 500)) as ContentfulStatusCode;
  }
}
