import {type Params, type PluginApi, type RuntimeEvent, type SessionOptions, UsageError} from 'hermes/kit';

const MAX_HELD_EVENTS = 200;

/** The sessions of one client. It hears their events and their children's, and they close when it leaves. */
export class OwnSessions {
  readonly #api: PluginApi;
  readonly #defaults: SessionOptions;
  readonly #listener: (event: RuntimeEvent) => void;
  readonly #unsubscribe: () => void;
  /** Each session, with the one at the top of its family. */
  readonly #roots = new Map<string, string>();
  readonly #opening = new Set<RuntimeEvent[]>();
  #hasLeft = false;

  constructor(api: PluginApi, defaults: SessionOptions, listener: (event: RuntimeEvent) => void) {
    this.#api = api;
    this.#defaults = defaults;
    this.#listener = listener;
    this.#unsubscribe = api.runtime.subscribe((event) => this.#hear(event));
  }

  has(id: string): boolean {
    return this.#roots.has(id) && this.#api.session(id) !== undefined;
  }

  rootOf(id: string): string | undefined {
    return this.#roots.get(id);
  }

  /** Whether some other client of this runtime has the session open. */
  isForeign(id: string): boolean {
    return !this.#roots.has(id) && this.#api.session(id) !== undefined;
  }

  requireNotForeign(id: string): void {
    if (this.isForeign(id)) throw new UsageError('session_in_use', `Another client has the session ${id} open.`);
  }

  create(params: Params<'session.create'>) {
    return this.#adopt(() => this.#api.runtime.request('session.create', this.#withDefaults(params)));
  }

  async resume(params: Params<'session.resume'>) {
    const {runtime} = this.#api;
    const {id} = await runtime.request('session.find', {source: 'gateway', ...params});
    if (this.has(id)) return runtime.request('session.configure', {...params, session_id: id});
    this.requireNotForeign(id);
    return this.#adopt(() => runtime.request('session.resume', this.#withDefaults({...params, reference: id})));
  }

  branch(session_id: string) {
    return this.#adopt(() => this.#api.runtime.request('session.branch', {session_id}));
  }

  /** When a command such as /new moves on to another session, the one that it was typed in closes. */
  async dispatch(session_id: string, text: string) {
    const result = await this.#adopt(() =>
      this.#api.runtime.request('command.dispatch', {session_id, text, client: {}}),
    );
    if (result.session_id && result.session_id !== session_id) await this.close(session_id);
    return result;
  }

  /** Closes the children that the client made, too. Those of a run have closed with that run. */
  async close(session_id: string) {
    const result = await this.#api.runtime.request('session.close', {session_id});
    this.#roots.delete(session_id);
    for (const id of [...this.#roots.keys()]) {
      if (this.#api.session(id)?.parent_session_id === session_id) await this.close(id);
    }
    return result;
  }

  async interruptAll(): Promise<void> {
    const {runtime} = this.#api;
    await Promise.allSettled(
      [...this.#roots.keys()].map((session_id) => runtime.request('session.interrupt', {session_id})),
    );
  }

  async leave(): Promise<void> {
    this.#hasLeft = true;
    const tops = [...this.#roots].filter(([id, root]) => id === root);
    await Promise.allSettled(tops.map(([id]) => this.close(id)));
    this.#unsubscribe();
  }

  #withDefaults<P extends SessionOptions>(params: P): P {
    // The session adds its approvals to this list, so each gets a copy.
    return {interactive: true, ...this.#defaults, allow: this.#defaults.allow?.slice(), ...params};
  }

  /** A session speaks before its id is known here, so what is said meanwhile is held back. */
  async #adopt<T extends {session_id?: string | undefined}>(open: () => Promise<T>): Promise<T> {
    const held: RuntimeEvent[] = [];
    this.#opening.add(held);
    const result = await open().finally(() => this.#opening.delete(held));
    const id = result.session_id;
    if (id === undefined || this.#roots.has(id)) return result;
    this.#roots.set(id, id);
    for (const event of held) if (event.session_id === id) this.#listener(event);
    if (this.#hasLeft) await this.close(id);
    return result;
  }

  #hear(event: RuntimeEvent): void {
    const {session_id: id, parent_session_id: parent, type} = event;
    const root = parent && this.#roots.get(parent);
    if (id && root && !this.#roots.has(id)) {
      for (const known of this.#roots.keys()) if (!this.#api.session(known)) this.#roots.delete(known);
      this.#roots.set(id, root);
    }
    if (id === undefined || this.#roots.has(id)) {
      this.#listener(event);
    } else if (type === 'notice' || type === 'session.info') {
      for (const held of this.#opening) if (held.push(event) > MAX_HELD_EVENTS) held.shift();
    }
  }
}
