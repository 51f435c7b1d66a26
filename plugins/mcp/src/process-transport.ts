import type {Writable} from 'node:stream';
import {deserializeMessage, serializeMessage} from '@modelcontextprotocol/sdk/shared/stdio.js';
import type {Transport} from '@modelcontextprotocol/sdk/shared/transport.js';
import type {JSONRPCMessage} from '@modelcontextprotocol/sdk/types.js';
import {type ProcessOptions, runProcess} from 'hermes/kit';
import {oneLine} from 'hermes/shared';
import {MAX_MESSAGE_BYTES, TOO_LARGE} from './message-limit.ts';

/** A server gets this long to leave by itself once its stdin has closed. */
const GOODBYE_MS = 300;

/** Unlike the SDK's stdio transport, this ends the server's whole process group, even when Hermes is killed. */
export class ProcessTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  /** Why the server is gone, once it is. */
  ending: string | undefined;

  readonly #run: (options: Partial<ProcessOptions>) => ReturnType<typeof runProcess>;
  readonly #stop = new AbortController();
  #stdin: Writable | null = null;
  #ended: Promise<void> = Promise.resolve();
  #pending: Buffer[] = [];
  #pendingBytes = 0;

  constructor(command: string, args: string[], place: Pick<ProcessOptions, 'cwd' | 'env'>) {
    this.#run = (options) => runProcess(command, args, {...place, ...options});
  }

  start(): Promise<void> {
    return new Promise((started, failed) => {
      const onStart = (_: number, stdin: Writable | null) => {
        this.#stdin = stdin;
        started();
      };
      this.#ended = this.#run({
        signal: this.#stop.signal,
        keepStdinOpen: true,
        endChildren: true,
        keepBytes: 20_000,
        onStart,
        onStdout: (chunk) => this.#read(chunk),
      })
        .then(({exitCode, stderr}) => {
          const lastWords = (stderr.tail || stderr.head).trim().split('\n').slice(-8).join(' ');
          this.ending ??= `it exited with code ${exitCode}${lastWords && `: ${oneLine(lastWords, 600)}`}`;
        }, failed)
        .finally(() => this.onclose?.());
    });
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#stdin?.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.#stdin?.end();
    const timer = setTimeout(() => this.#stop.abort(), GOODBYE_MS);
    await this.#ended;
    clearTimeout(timer);
  }

  #read(chunk: Buffer): void {
    let rest = chunk;
    for (let end = rest.indexOf('\n'); end >= 0; end = rest.indexOf('\n')) {
      this.#deliver(Buffer.concat([...this.#pending.splice(0), rest.subarray(0, end)]).toString());
      this.#pendingBytes = 0;
      rest = rest.subarray(end + 1);
    }
    this.#pendingBytes += rest.length;
    if (this.#pendingBytes <= MAX_MESSAGE_BYTES) return void this.#pending.push(rest);
    this.ending = TOO_LARGE;
    this.#stop.abort();
  }

  #deliver(line: string): void {
    // Many servers also log to stdout, and a failed parse for each line would hold up everything else.
    if (!line.includes('"jsonrpc"')) return;
    let message: JSONRPCMessage;
    try {
      message = deserializeMessage(line);
    } catch {
      return;
    }
    this.onmessage?.(message);
  }
}
