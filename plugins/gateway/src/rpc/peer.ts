import {HermesError, requestExcess, UsageError} from 'hermes/kit';
import {errorMessage, isObject} from 'hermes/shared';
import {rpcError} from '../errors.ts';
import {MAX_OPEN_REQUESTS} from '../limits.ts';

export type Fields = Record<string, unknown>;
type Id = string | number | null;

export interface PeerHandlers {
  write(text: string): void;
  call(method: string, params: unknown): Promise<unknown>;
  /** The client's reply to a request of ours. `result` is undefined when it replied with an error. */
  replied(id: Id, result: unknown): void;
  mask(text: string): string;
}

const isId = (value: unknown): value is Id => value === null || typeof value === 'string' || Number.isFinite(value);
const invalid = (reason: string) => new UsageError('invalid_request', `Invalid request: ${reason}.`);

function problemOf({jsonrpc, id, method, params}: Fields): string | undefined {
  if (jsonrpc !== '2.0') return '"jsonrpc" must be "2.0"';
  if (id !== undefined && !isId(id)) return '"id" must be a string, a number or null';
  if (typeof method !== 'string') return '"method" must be a string';
  if (params !== undefined && typeof params !== 'object') return '"params" must be an object';
  const excess = requestExcess(params);
  return excess && `"params" ${excess}`;
}

/** JSON-RPC 2.0 framing: requests, notifications, batches and replies, whatever carries them. */
export class Peer {
  readonly #handlers: PeerHandlers;
  readonly #working = new Set<Promise<unknown>>();
  #openCalls = 0;

  constructor(handlers: PeerHandlers) {
    this.#handlers = handlers;
  }

  /** Requests run side by side, since one may wait for the answer that a later message brings. */
  receive(text: string): void {
    const work = this.#answer(text).then((reply) => {
      this.#working.delete(work);
      if (reply) this.#handlers.write(reply);
    });
    this.#working.add(work);
  }

  /** Answers a message that could not be read at all. */
  refuse(reason: string): void {
    this.#handlers.write(this.#failure(null, invalid(reason)));
  }

  /** A request, or without an id a notification. */
  send(method: string, params: Fields, id?: string): void {
    this.#handlers.write(JSON.stringify({jsonrpc: '2.0', id, method, params}));
  }

  /** Resolves when all that was received has been answered. */
  async settled(): Promise<void> {
    await Promise.all(this.#working);
  }

  async #answer(text: string): Promise<string | undefined> {
    let message: unknown;
    try {
      message = JSON.parse(text);
    } catch (error) {
      return this.#failure(null, new UsageError('parse_error', `The message is not JSON: ${errorMessage(error)}`));
    }
    if (!Array.isArray(message)) return this.#answerOne(message);
    if (message.length === 0 || message.length > MAX_OPEN_REQUESTS) {
      return this.#failure(null, invalid(`a batch holds 1 to ${MAX_OPEN_REQUESTS} requests`));
    }
    const replies = (await Promise.all(message.map((item) => this.#answerOne(item)))).filter(Boolean);
    return replies.length > 0 ? `[${replies.join(',')}]` : undefined;
  }

  async #answerOne(message: unknown): Promise<string | undefined> {
    if (!isObject(message)) return this.#failure(null, invalid('it must be an object'));
    const id = isId(message.id) ? message.id : null;
    if (message.method === undefined && ('result' in message || 'error' in message)) {
      this.#handlers.replied(id, message.result);
      return undefined;
    }
    const problem = problemOf(message);
    if (problem) return this.#failure(id, invalid(problem));
    const reply = await this.#call(id, message.method as string, message.params ?? {});
    return message.id === undefined ? undefined : reply;
  }

  async #call(id: Id, method: string, params: unknown): Promise<string> {
    try {
      if (++this.#openCalls > MAX_OPEN_REQUESTS) {
        throw new HermesError('too_many_requests', `${MAX_OPEN_REQUESTS} requests are waiting for their answers.`);
      }
      return JSON.stringify({jsonrpc: '2.0', id, result: (await this.#handlers.call(method, params)) ?? null});
    } catch (error) {
      return this.#failure(id, error);
    } finally {
      this.#openCalls--;
    }
  }

  #failure(id: Id, error: unknown): string {
    return JSON.stringify({jsonrpc: '2.0', id, error: rpcError(error, this.#handlers.mask)});
  }
}
