import {once} from 'node:events';
import {rmSync} from 'node:fs';
import {createServer, type Socket} from 'node:net';
import {createInterface} from 'node:readline';
import {type ModelEvent, timerMs} from 'hermes/kit';
import {describeError} from 'hermes/shared';
import {type Engine, type EngineOptions, startEngine} from '../engine/engine.ts';
import {Reply} from '../engine/reply.ts';
import type {Answer, DaemonPlace, Generated, Generation, Order, Status} from './wire.ts';

/** Runs jobs one after another. */
class Turns {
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

/** How long a new process waits for its first order. */
const FIRST_WAIT_SECONDS = 30;

/** Keeps one model in memory and serves one reply at a time. Resolves once it is idle for long enough, or told to stop. */
export async function serveModels({folder, socket: address}: DaemonPlace): Promise<void> {
  const turns = new Turns();
  const clients = new Set<Socket>();
  let loaded: {options: EngineOptions; engine: Engine} | undefined;
  let keepAliveSeconds = FIRST_WAIT_SECONDS;
  let idleTimer: NodeJS.Timeout | undefined;

  async function engineFor(options: EngineOptions): Promise<Engine> {
    if (loaded && JSON.stringify(loaded.options) === JSON.stringify(options)) return loaded.engine;
    const earlier = loaded?.engine;
    loaded = undefined;
    await earlier?.llama.dispose();
    loaded = {options, engine: await startEngine(options, folder)};
    return loaded.engine;
  }

  async function generate(order: Generation, client: Socket): Promise<Generated> {
    const hangUp = new AbortController();
    client.on('close', () => hangUp.abort());
    const {signal} = hangUp;
    keepAliveSeconds = order.keepAliveSeconds;
    return turns.take(async () => {
      const engine = await engineFor(order.engine);
      const options = {...order, signal, onEvent: (event: ModelEvent) => send(client, {event})};
      return {reply: await new Reply(engine, order.request, options).generate(), contextSize: engine.contextSize};
    }, signal);
  }

  async function obey(line: string, client: Socket): Promise<void> {
    try {
      const order: Order = JSON.parse(line);
      const status: Status = {pid: process.pid, path: loaded?.options.path ?? null};
      send(client, {result: order.type === 'generate' ? await generate(order, client) : status});
      // The connection closes with this process, which tells the client that the memory is free.
      if (order.type === 'stop') return void client.write('', stop);
    } catch (error) {
      send(client, {error: describeError(error)});
    }
    client.end();
  }

  function waitForWork(): void {
    if (clients.size === 0) idleTimer = setTimeout(stop, timerMs(keepAliveSeconds));
  }

  const server = createServer((client) => {
    clearTimeout(idleTimer);
    clients.add(client);
    client.on('close', () => {
      clients.delete(client);
      waitForWork();
    });
    // A client that vanishes is noticed by `close`.
    createInterface({input: client})
      .on('error', () => {})
      .once('line', (line) => obey(line, client));
  });
  function stop(): void {
    server.close();
    server.emit('stopped');
  }

  // Whoever started this process holds the lock, and has found that nothing listens there.
  rmSync(address, {force: true});
  await once(server.listen(address), 'listening');
  waitForWork();
  await once(server, 'stopped');
}

function send(client: Socket, answer: Answer<Generated | Status>): void {
  if (client.writable) client.write(`${JSON.stringify(answer)}\n`);
}
