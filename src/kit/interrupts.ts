import {ExitCode, InterruptedError} from '../protocol/errors.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** After this long, a tool or plugin that ignores the interrupt no longer keeps the process. */
const PATIENCE_MS = 10_000;

/** Hears the signals that ask a process to stop, in place of dying by them, until the result is called. */
export function onInterrupt(listener: (signal: NodeJS.Signals) => void): () => void {
  for (const name of SIGNALS) process.on(name, listener);
  return () => {
    for (const name of SIGNALS) process.off(name, listener);
  };
}

/** Ends the process unless it ends by itself soon. */
export function exitIfStuck(exitCode: number): void {
  setTimeout(() => process.exit(exitCode), PATIENCE_MS).unref();
}

/** The first signal stops the work in good order; a second one exits at once. */
export function trapInterrupts(): {signal: AbortSignal; release(): void} {
  const controller = new AbortController();
  const release = onInterrupt(() => {
    if (controller.signal.aborted) process.exit(ExitCode.interrupted);
    controller.abort(new InterruptedError());
    exitIfStuck(ExitCode.interrupted);
  });
  return {signal: controller.signal, release};
}
