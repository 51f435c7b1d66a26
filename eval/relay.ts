import {once} from 'node:events';
import {connect, createServer} from 'node:net';
import {pipeline} from 'node:stream';

/** Joins a socket file to the model's server: the one way out of the namespace in which peers run. */
export async function startRelay(socketPath: string, {hostname, port, protocol}: URL) {
  const target = {host: hostname.replace(/^\[|\]$/g, ''), port: Number(port || (protocol === 'https:' ? 443 : 80))};
  // Either end notices a broken connection by itself.
  const server = createServer((inside) => pipeline(inside, connect(target), inside, () => {}));
  await once(server.listen(socketPath), 'listening');
  return server;
}
