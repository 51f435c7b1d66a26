/** Runs jobs one after another. */
export class Turns {
  #last: Promise<unknown> = Promise.resolve();

  /** An abort ends the caller's wait at once, while the next job still waits for this one to stop. */
  take<T>(job: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const done = this.#last.then(() => {
      signal?.throwIfAborted();
      return job();
    });
    this.#last = done.catch(() => {});
    return new Promise((resolve, reject) => {
      const giveUp = () => reject(signal?.reason);
      signal?.addEventListener('abort', giveUp);
      done.then(resolve, reject).finally(() => signal?.removeEventListener('abort', giveUp));
    });
  }
}
