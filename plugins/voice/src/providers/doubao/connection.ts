import {randomUUID} from 'node:crypto';
import {on, once} from 'node:events';
import {buffer} from 'node:stream/consumers';
import {HermesError} from 'hermes/kit';
import {errorMessage, isHermesError, loadHttpClient} from 'hermes/shared';
import WebSocket from 'ws';
import {type Account, type Endpoint, reasonIn, refusal, unreachable} from '../http.ts';
import {decodeFrame, type Frame, Type} from './frames.ts';

const SILENCE_MS = 30_000;

export interface Connection {
  /** Resolves once the frame has left, or cannot; `receive` tells why not. */
  send(frame: Buffer): Promise<void>;
  /** The next frame that is not an error. */
  receive(): Promise<Frame>;
}

/** Opens a WebSocket for the length of `talk`. */
export async function withConnection<T>(
  account: Account,
  endpoint: Endpoint,
  signal: AbortSignal,
  talk: (connection: Connection) => Promise<T>,
): Promise<T> {
  const headers = {...endpoint.headers, 'X-Api-Connect-Id': randomUUID()};
  const agent = await (await loadHttpClient()).webSocketAgent(endpoint.url, account.profile);
  const socket = new WebSocket(endpoint.url, {headers, agent});
  const over = new AbortController();
  const ended = AbortSignal.any([signal, over.signal]);
  const fail = (error: unknown) => over.abort(error);
  const timer = setTimeout(() => fail(unreachable(endpoint, `it sent nothing for ${SILENCE_MS / 1000} s`)), SILENCE_MS);
  let logId = '';
  socket.on('error', (cause) => fail(unreachable(endpoint, cause)));
  socket.on('upgrade', ({headers}) => {
    logId = headers['x-tt-logid'] ? ` (log id ${headers['x-tt-logid']})` : '';
  });
  socket.on('unexpected-response', (_, response) => {
    buffer(response).then((body) => fail(refusal(account, endpoint, response.statusCode ?? 0, body)), fail);
  });

  const failure = (reason: string) => new HermesError('speech_failed', `Doubao failed: ${reason}${logId}`);
  try {
    const messages = on(socket, 'message', {signal: ended, close: ['close']});
    await once(socket, 'open', {signal: ended});
    return await talk({
      send: (frame) =>
        new Promise((sent) => {
          timer.refresh();
          socket.send(frame, () => sent());
        }),
      async receive() {
        const {done, value} = await messages.next();
        if (done) throw failure('it closed the connection early');
        timer.refresh();
        const [data, isBinary] = value as [Buffer, boolean];
        if (!isBinary) throw failure(reasonIn(account, data));
        const frame = decodeFrame(data);
        if (frame.type !== Type.error) return frame;
        throw failure(`error ${frame.errorCode}, ${reasonIn(account, frame.payload)}`);
      },
    });
  } catch (error) {
    ended.throwIfAborted();
    throw isHermesError(error) ? error : failure(errorMessage(error));
  } finally {
    clearTimeout(timer);
    socket.terminate();
  }
}
