import type {RunEvent} from './record.ts';

/** A run's events, kept once. Each reader has only a position in them, so a slow one costs no memory. */
export class EventLog {
  readonly events: RunEvent[] = [];
  /** How many events came before the first one here. */
  readonly offset: number;
  isEnded = false;
  readonly #waiting = new Set<() => void>();

  constructor(offset = 0) {
    this.offset = offset;
  }

  static ended(events: RunEvent[], offset = 0): EventLog {
    const log = new EventLog(offset);
    for (const event of events) log.add(event);
    log.isEnded = true;
    return log;
  }

  add(event: RunEvent): void {
    this.events.push(event);
    for (const wake of this.#waiting) wake();
  }

  end(event: RunEvent): void {
    this.isEnded = true;
    this.add(event);
  }

  untilEnded(): Promise<void> {
    return new Promise((resolve) => {
      if (this.isEnded) resolve();
      else this.watch(() => this.isEnded && resolve());
    });
  }

  /** Calls `listener` after each new event, until the returned function is called. */
  watch(listener: () => void): () => void {
    this.#waiting.add(listener);
    return () => this.#waiting.delete(listener);
  }
}
