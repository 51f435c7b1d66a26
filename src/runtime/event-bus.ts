import {errorMessage} from '../protocol/errors.ts';
import type {RuntimeEvent} from '../protocol/events.ts';

type Listener = (event: RuntimeEvent) => void;

const MAX_HELD_NOTICES = 100;
const MAX_LISTENER_REPORTS = 20;

export class EventBus {
  readonly #listeners = new Set<Listener>();
  /** Plugins load, and may warn, before any client can subscribe. */
  readonly #unheard: RuntimeEvent[] = [];
  readonly #reported = new Set<string>();

  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener);
    for (const event of this.#unheard.splice(0)) this.#tell(listener, event);
    return () => void this.#listeners.delete(listener);
  }

  emit(event: RuntimeEvent): void {
    const isUnheard = this.#listeners.size === 0 && event.type === 'notice' && event.session_id === undefined;
    if (isUnheard && this.#unheard.length < MAX_HELD_NOTICES) this.#unheard.push(event);
    for (const listener of this.#listeners) this.#tell(listener, event);
  }

  /** A listener's fault is no reason to fail a run. It is reported once, since it may recur on every event, or on this one. */
  reportListener(error: unknown): void {
    const text = `A listener for events failed: ${errorMessage(error)}`;
    if (this.#reported.has(text) || this.#reported.size >= MAX_LISTENER_REPORTS) return;
    this.#reported.add(text);
    this.emit({type: 'notice', level: 'warning', code: 'listener_failed', text});
  }

  #tell(listener: Listener, event: RuntimeEvent): void {
    try {
      const result: unknown = listener(event);
      if (result instanceof Promise) result.catch((error) => this.reportListener(error));
    } catch (error) {
      this.reportListener(error);
    }
  }
}
