export interface Lazy<T> {
  (): Promise<T>;
  /** What was made, or is being made. Undefined before the first call and after a failure. */
  peek(): Promise<T | undefined>;
}

/** Makes something on first use, and keeps it. A failure is not kept, so the next call tries again. */
export function lazy<T>(create: () => T | Promise<T>): Lazy<T> {
  let current: Promise<T> | undefined;
  const get = () => {
    current ??= (async () => create())().catch((error: unknown) => {
      current = undefined;
      throw error;
    });
    return current;
  };
  return Object.assign(get, {peek: async () => current?.catch(() => undefined)});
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
