import {Readable} from 'node:stream';
import {MessageTooLargeError, ndJsonStream} from '@agentclientprotocol/sdk/unstable';
import {HermesError, inert, UsageError} from 'hermes/kit';
import {formatBytes} from 'hermes/shared';
import {MAX_MESSAGE_BYTES, MAX_UNREAD_BYTES, slowReader} from '../limits.ts';
import type {ServeOptions} from '../stdio-command.ts';
import {Editor} from './editor.ts';
import {acpApp} from './methods.ts';

export async function serveAcp(options: ServeOptions, signal: AbortSignal): Promise<void> {
  const {stdin, stdout, stderr} = process;
  // Writes never wait, so that all unread output is in the one buffer that is measured.
  const output = new WritableStream<Uint8Array>({
    write(bytes) {
      if (stdout.writableLength > MAX_UNREAD_BYTES) connection.close(slowReader());
      else stdout.write(bytes);
    },
  });
  const input = Readable.toWeb(stdin) as ReadableStream<Uint8Array>;
  const editor = new Editor(options, (text) => stderr.write(`${inert(text)}\n`));
  const connection = acpApp(editor, options).connect(ndJsonStream(output, input, {maxMessageBytes: MAX_MESSAGE_BYTES}));
  signal.addEventListener('abort', () => connection.close());
  await connection.closed;
  await editor.client.close();

  const {reason} = connection.signal;
  if (reason instanceof HermesError) throw reason;
  if (reason instanceof MessageTooLargeError) {
    throw new UsageError(
      'input_too_large',
      `The editor sent a message of more than ${formatBytes(MAX_MESSAGE_BYTES)}.`,
    );
  }
}
