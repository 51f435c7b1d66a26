import {once} from 'node:events';
import {createServer} from 'node:http';
import {onTestFinished} from 'vitest';

/** JSON text of lists within lists. */
export const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

/** Writes as fast as the other side reads, until it hangs up. */
export function flood(stream, piece) {
  let count = 0;
  const write = () => {
    while (!stream.destroyed && stream.write(typeof piece === 'function' ? piece(count++) : piece));
  };
  stream.on('drain', write);
  write();
}

/** A loopback server's address. */
export async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/`;
}
