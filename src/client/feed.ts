import type {EventListener, QuestionEvent, SessionHandle} from '../kit/client.ts';
import type {RuntimeEvent} from '../protocol/events.ts';

const MAX_OPENING_EVENTS = 100;

/** The handle that answers a session's questions and closes it. */
export interface Owner {
  readonly client: object;
  readonly handle: SessionHandle;
  ask(question: QuestionEvent, closed: AbortSignal): void;
  /** The session has closed, or has passed to another handle. */
  release(): void;
}

const isQuestion = (event: RuntimeEvent): event is QuestionEvent => event.type.endsWith('.request');

/** What all handles on one open session share: its events, its owner, and the prompts that wait for it. */
export class Feed {
  readonly parent: Feed | undefined;
  readonly children = new Set<Feed>();
  /** The prompts and compressions that are at work or waiting. */
  readonly work = new Set<Promise<unknown>>();
  owner: Owner | undefined;
  /** The session that took this one's place. It gets late notices, such as a background task's report. */
  successor: Feed | undefined;
  closing: Promise<unknown> | undefined;
  isOpen = true;

  readonly #listeners = new Set<EventListener>();
  readonly #questions = new Map<string, AbortController>();
  readonly #onListenerError: (error: unknown) => void;
  /** A session speaks before anyone knows its id, so its first words are kept for its first listener. */
  #opening: RuntimeEvent[] | undefined = [];
  #interrupts = new AbortController();

  constructor(parent: Feed | undefined, onListenerError: (error: unknown) => void) {
    this.parent = parent;
    this.#onListenerError = onListenerError;
    parent?.children.add(this);
  }

  /** Fires when a handle next interrupts the session, or when it closes. */
  get interrupted(): AbortSignal {
    return this.#interrupts.signal;
  }

  interrupt(): void {
    this.#interrupts.abort();
    this.#interrupts = new AbortController();
  }

  listen(listener: EventListener): () => void {
    const guarded: EventListener = (event) => {
      try {
        const result: unknown = listener(event);
        if (result instanceof Promise) result.catch(this.#onListenerError);
      } catch (error) {
        this.#onListenerError(error);
      }
    };
    this.#listeners.add(guarded);
    const opening = this.#opening ?? [];
    // Listeners that are added together all count as the first.
    queueMicrotask(() => {
      this.#opening = undefined;
    });
    for (const event of [...opening]) guarded(event);
    return () => void this.#listeners.delete(guarded);
  }

  emit(event: RuntimeEvent): void {
    if (!this.isOpen && this.successor && event.type === 'notice') {
      this.successor.emit(event);
      return;
    }
    if (event.type === 'run.start') this.#opening = undefined;
    if (this.#opening && this.#opening.length < MAX_OPENING_EVENTS) this.#opening.push(event);
    if (event.type === 'question.closed') {
      this.#questions.get(event.question_id)?.abort();
      this.#questions.delete(event.question_id);
    }
    if (isQuestion(event)) this.#questions.set(event.question_id, new AbortController());
    for (let feed: Feed | undefined = this; feed; feed = feed.parent) {
      for (const listener of [...feed.#listeners]) listener(event);
    }
    if (!isQuestion(event)) return;
    // A listener may have closed it meanwhile, by interrupting the run.
    const open = this.#questions.get(event.question_id);
    if (open) this.owner?.ask(event, open.signal);
  }

  close(): void {
    this.isOpen = false;
    this.interrupt();
    this.parent?.children.delete(this);
    this.owner?.release();
  }
}
