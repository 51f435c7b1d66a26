import {
  HermesError,
  type Params,
  type PluginApi,
  type RuntimeEvent,
  type SessionOptions,
  type ToolDefinition,
  timerMs,
} from 'hermes/kit';
import {describeError, errorCode} from 'hermes/shared';
import {notFound} from './route.ts';

export const HOST_TOOLSET = 'host';

const MAX_IDLE_SESSIONS = 200;

/** A run's side of the session that it holds. */
export interface Holder {
  onEvent(event: RuntimeEvent): void;
  tools: (ToolDefinition & {toolset: string})[];
}

/** One profile's runtime, and the sessions that the server has open in it. */
export class Agent {
  readonly api: PluginApi;
  readonly #idleMs: number;
  readonly #held = new Map<string, Holder | undefined>();
  readonly #idle = new Map<string, NodeJS.Timeout>();
  readonly #closing = new Map<string, Promise<unknown>>();

  constructor(api: PluginApi, idleSeconds: number) {
    this.api = api;
    this.#idleMs = timerMs(idleSeconds);
    api.registerToolSource({
      name: HOST_TOOLSET,
      toolsets: [HOST_TOOLSET],
      tools: async ({session_id}) => this.#held.get(session_id)?.tools ?? [],
    });
    api.runtime.subscribe((event) => this.#holderOf(event)?.onEvent(event));
  }

  get request() {
    return this.api.runtime.request;
  }

  get isBusy(): boolean {
    return this.#held.size > 0;
  }

  async model() {
    try {
      const {provider, name} = await this.#currentModel();
      return {model: {provider, name}, modelError: null};
    } catch (error) {
      return {model: null, modelError: {...describeError(error), code: 'model_unavailable'}};
    }
  }

  /** Whether a new session would be on a hosted model. */
  async hasHostedModel(): Promise<boolean> {
    return !(await this.#currentModel().catch((error) => this.#explain(error))).isLocal;
  }

  /** By exact id only: the runtime's own search also takes titles, and its errors name other sessions. */
  async find(sessionId: string) {
    try {
      const info = await this.request('session.find', {reference: sessionId});
      return info.id === sessionId ? info : undefined;
    } catch (error) {
      if (['session_not_found', 'session_ambiguous'].includes(errorCode(error) ?? '')) return undefined;
      throw error;
    }
  }

  async history(session_id: string) {
    return (await this.request('session.history', {session_id})).messages;
  }

  /** The history as a person reads it: each prompt as it was typed. */
  async transcript(session_id: string) {
    const {messages, prompts} = await this.request('session.history', {session_id});
    return messages.map((message, index) => ({...message, content: prompts[index] ?? message.content}));
  }

  /** Creates a session and holds it, until `release`. */
  async create(options: Params<'session.create'>): Promise<string> {
    const {session_id} = await this.request('session.create', options).catch((error) => this.#explain(error));
    this.#held.set(session_id, undefined);
    return session_id;
  }

  /** Opens a saved session if need be and holds it, until `release`. */
  async resume(session_id: string, options: SessionOptions, reload: boolean): Promise<string> {
    this.#hold(session_id);
    const wasOpen = this.#wake(session_id);
    try {
      await this.#closing.get(session_id);
      if (!wasOpen) {
        if (!(await this.find(session_id))) throw notFound('session');
        await this.request('session.resume', {...options, reference: session_id});
      }
      if (wasOpen || reload) await this.request('session.configure', {...options, session_id, reload});
      return session_id;
    } catch (error) {
      await this.release(session_id, {keep: false});
      return this.#explain(error);
    }
  }

  attach(sessionId: string, holder: Holder): void {
    this.#held.set(sessionId, holder);
  }

  /** A kept session stays open for a while, with its approvals. Until it closes, no other process can write it. */
  async release(sessionId: string, {keep}: {keep: boolean}): Promise<void> {
    this.#held.delete(sessionId);
    if (!keep) return this.#close(sessionId);
    this.#idle.set(sessionId, setTimeout(() => this.#close(sessionId), this.#idleMs).unref());
    const [oldest] = this.#idle.keys();
    if (oldest && this.#idle.size > MAX_IDLE_SESSIONS) await this.#close(oldest);
  }

  async delete(session_id: string): Promise<void> {
    this.#hold(session_id);
    try {
      await this.#close(session_id);
      if (await this.find(session_id)) await this.request('session.delete', {session_id});
    } finally {
      this.#held.delete(session_id);
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#idle.keys()].map((id) => this.#close(id)));
  }

  async #currentModel() {
    this.api.profile.reload();
    return this.api.openModel({});
  }

  #hold(sessionId: string): void {
    if (this.#held.has(sessionId)) {
      throw new HermesError('session_busy', 'The session is still working on a prompt.', {
        suggestion: 'Wait for that run, or stop it.',
      });
    }
    this.#held.set(sessionId, undefined);
  }

  #wake(sessionId: string): boolean {
    clearTimeout(this.#idle.get(sessionId));
    return this.#idle.delete(sessionId);
  }

  async #close(session_id: string): Promise<void> {
    this.#wake(session_id);
    // It rejects for a session that is not open, which is the aim anyway.
    const closing = this.#closing.get(session_id) ?? this.request('session.close', {session_id}).catch(() => {});
    this.#closing.set(session_id, closing);
    await closing;
    this.#closing.delete(session_id);
  }

  /** A child's events go to the run of its root. */
  #holderOf({session_id, parent_session_id}: RuntimeEvent): Holder | undefined {
    let id = parent_session_id ?? session_id;
    while (parent_session_id && id && !this.#held.has(id)) id = this.api.session(id)?.parent_session_id ?? undefined;
    return id ? this.#held.get(id) : undefined;
  }

  /** Of the many ways in which a model fails to open, a client needs to know only that it did. */
  async #explain(error: unknown): Promise<never> {
    const failure = await this.#currentModel().then(() => undefined, describeError);
    if (failure?.code !== describeError(error).code) throw error;
    throw new HermesError('model_unavailable', failure.message, {suggestion: failure.suggestion ?? undefined});
  }
}
