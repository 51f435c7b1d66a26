export interface Lazy<T> {
  (): Promise<T>;
  /** What was made, or is being made. Undefined before the first call and after a failure. */
  peek(): Promise<T | undefined>;
  /** The same, and the next call makes a new one. */
  take(): Promise<T | undefined>;
}

/** Makes something on first use, and keeps it. A failure is not kept, so the next call tries again. */
export function lazy<T>(create: () => T | Promise<T>): Lazy<T> {
  let current: Promise<T> | undefined;
  const get = () => {
    const attempt: Promise<T> =
      current ??
      (async () => create())().catch((error: unknown) => {
        if (current === attempt) current = undefined;
        throw error;
      });
    current = attempt;
    return attempt;
  };
  const peek = async () => current?.catch(() => undefined);
  const take = () => {
    const taken = peek();
    current = undefined;
    return taken;
  };
  return Object.assign(get, {peek, take});
}

/** Rejects with the signal's reason as soon as it fires. The work itself goes on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(signal.reason);
    if (signal.aborted) giveUp();
    signal.addEventListener('abort', giveUp);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}
