import {HermesError, type Response, timerMs} from 'hermes/kit';
import {describeError, ExitCode, formatDuration} from 'hermes/shared';

/** After this long, a tool or plugin that ignores the stop no longer keeps the process. */
const PATIENCE_MS = 10_000;

/** Runs `work` with a signal that also fires when the time of `--timeout` is up. */
export async function withinTime<T>(
  ms: number | undefined,
  interrupts: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  if (ms === undefined) return work(interrupts);
  const expired = new AbortController();
  const error = new HermesError('time_limit', `The run was stopped after ${formatDuration(Math.max(ms, 1000))}.`, {
    suggestion: 'Allow more time with --timeout.',
  });
  function giveUp(): never {
    process.stderr.write(`Error: ${error.message}\n`);
    process.exit(ExitCode.failed);
  }
  let timer = setTimeout(
    () => {
      timer = setTimeout(giveUp, PATIENCE_MS);
      expired.abort(error);
    },
    timerMs(ms / 1000),
  );
  try {
    return await work(AbortSignal.any([interrupts, expired.signal]));
  } finally {
    clearTimeout(timer);
  }
}

/** A run that was stopped by the clock has failed. Only the user interrupts one. */
export function failedIfLate(response: Response, {reason}: AbortSignal): Response {
  if (response.status !== 'interrupted' || reason?.code !== 'time_limit') return response;
  const {code, message, suggestion} = describeError(reason);
  return {...response, status: 'failed', code, error: message, suggestion};
}
