import {once} from 'node:events';
import {createServer, request} from 'node:http';
import {onTestFinished} from 'vitest';

/** An HTTP proxy that hands every request to one loopback port, refuses tunnels, and notes what it was asked for. */
export async function proxyTo(port: number | string) {
  const asked: string[] = [];
  const server = createServer((incoming, outgoing) => {
    const {method, headers} = incoming;
    const {host, pathname, search} = new URL(incoming.url ?? '');
    asked.push(host);
    const onward = request({host: '127.0.0.1', port, path: pathname + search, method, headers}, (response) => {
      outgoing.writeHead(response.statusCode ?? 502, response.headers).flushHeaders();
      response.pipe(outgoing);
    });
    incoming.pipe(onward.on('error', () => outgoing.destroy()));
  });
  server.on('connect', ({url}, socket) => {
    asked.push(`CONNECT ${url}`);
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return {url: `http://127.0.0.1:${server.address().port}`, asked};
}
