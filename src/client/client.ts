import type {Client, ClientOptions, OpenOptions, SessionHandle} from '../kit/client.ts';
import {UsageError} from '../protocol/errors.ts';
import {type Backend, requireOpen} from './backend.ts';
import {Handle, type Membership, topOwned} from './handle.ts';
import {savedSessions} from './saved.ts';

const clientClosed = () => new UsageError('client_closed', 'This connection to Hermes is closed.');

/** A handle on a session that someone else owns. What it opens is the caller's to close, or to hand over. */
export function borrow(backend: Backend, id: string): SessionHandle {
  const session = requireOpen(backend, id);
  return new Handle(join(backend, {source: session.state().source}).member, session);
}

export function connect(backend: Backend, options: ClientOptions): Client {
  const {member, isClosed, close} = join(backend, options);
  const saved = savedSessions(backend);
  const {onNotice} = options;
  const unsubscribe =
    onNotice &&
    backend.subscribe((event) => (event.type === 'notice' && !event.session_id ? onNotice(event) : undefined));

  function get(id: string): SessionHandle | undefined {
    const session = backend.find(id);
    if (!session || !topOwned(session.feed, member)) return undefined;
    const {owner} = session.feed;
    return owner?.client === member ? owner.handle : new Handle(member, session);
  }

  function withDefaults(given: OpenOptions): OpenOptions {
    if (given.parent_session_id ?? given.follows_session_id) return given;
    const chosen = Object.entries(given).filter(([, value]) => value !== undefined);
    const {defaults, ask, source} = options;
    return {interactive: ask !== undefined, source, ...defaults, ...Object.fromEntries(chosen)};
  }

  async function resume(reference: string, given: OpenOptions): Promise<SessionHandle> {
    const {title, tools, ...params} = withDefaults(given);
    await backend.find(reference)?.feed.closing;
    const opening = backend.request('session.resume', {...params, reference});
    const refusal = await opening.then(
      () => undefined,
      (error: unknown) => ({error}),
    );
    if (!refusal) return member.adopt(opening, {title, tools});

    // It may be open in this very runtime.
    const id = backend.find(reference)?.id ?? (await saved.find(reference, params).catch(() => undefined))?.id;
    const session = id === undefined ? undefined : backend.find(id);
    if (!session) throw refusal.error;
    const handle = get(session.id);
    if (!handle) throw new UsageError('session_in_use', `Another client has the session ${id} open.`);
    await handle.configure(given);
    if (tools) session.setOwnTools(tools);
    if (title) await saved.rename(session.id, title);
    return handle;
  }

  return {
    async session({resume: reference, ...given} = {}) {
      if (isClosed()) throw clientClosed();
      if (reference !== undefined) return resume(reference, given);
      const {title, tools, ...params} = withDefaults(given);
      return member.adopt(backend.request('session.create', params), {title, tools});
    },
    get sessions() {
      return [...member.handles];
    },
    get,
    isForeign: (id) => backend.find(id) !== undefined && get(id) === undefined,
    saved,
    close: () => close().finally(unsubscribe),
  };
}

function join(backend: Backend, options: ClientOptions) {
  let isClosed = false;
  const member: Membership = {
    backend,
    options,
    handles: new Set(),
    async adopt(opening, {title, tools}) {
      const session = requireOpen(backend, (await opening).session_id);
      const handle = new Handle(member, session);
      try {
        if (tools?.length) session.setOwnTools(tools);
        if (title) await backend.request('session.title', {session_id: session.id, title});
        if (isClosed) throw clientClosed();
      } catch (error) {
        await handle.close();
        throw error;
      }
      handle.own();
      return handle;
    },
  };
  async function close(): Promise<void> {
    isClosed = true;
    await Promise.allSettled([...member.handles].map((handle) => handle.close()));
  }
  return {member, isClosed: () => isClosed, close};
}
