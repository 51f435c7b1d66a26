import {addAbortSignal} from 'node:stream';
import {setImmediate} from 'node:timers/promises';
import {formatBytes, readLines, TOO_LONG} from 'hermes/shared';
import {MAX_MESSAGE_BYTES, slowReader} from '../limits.ts';
import type {ServeOptions} from '../stdio-command.ts';
import {Connection} from './connection.ts';

export async function serveStdio(options: ServeOptions, signal: AbortSignal): Promise<void> {
  const {stdin, stdout} = process;
  const dropped = new AbortController();
  const connection = new Connection(options, {
    write: (text) => stdout.write(`${text}\n`),
    unread: () => stdout.writableLength,
    drop: () => dropped.abort(slowReader()),
  });
  addAbortSignal(dropped.signal, stdin);
  try {
    for await (const line of readLines(addAbortSignal(signal, stdin), MAX_MESSAGE_BYTES)) {
      if (line === TOO_LONG) connection.peer.refuse(`the line is longer than ${formatBytes(MAX_MESSAGE_BYTES)}`);
      // Trimming also removes a byte order mark.
      else if (line.trim()) connection.peer.receive(line.trim());
      // Quick requests finish before the next is read, so a long pipeline never counts as too many.
      await setImmediate();
    }
    await connection.finish();
  } catch (error) {
    if (!signal.aborted && !dropped.signal.aborted) throw error;
  } finally {
    await connection.close();
  }
  dropped.signal.throwIfAborted();
}
