import {once} from 'node:events';
import {createServer, request} from 'node:http';
import {text} from 'node:stream/consumers';
import {expect, onTestFinished, test} from 'vitest';
import {freePort} from '../../../test/support/ports.ts';
import {CheckingProxy} from '../src/checking-proxy.ts';

const HERE = {addresses: [{address: '127.0.0.1', family: 4}]};

/** A site that tells what it was sent. It also stands in for the user's own proxy. */
async function startSite() {
  const told = ({method, url, headers}) => `${method} ${url} ${headers.host} ${headers['proxy-authorization'] ?? ''}`;
  const site = createServer(async (asked, response) => {
    response.writeHead(200, ['set-cookie', 'a=1', 'set-cookie', 'b=2']).end(`${told(asked)}|${await text(asked)}`);
  });
  site.on('connect', (asked, socket) => socket.end(`HTTP/1.1 200 OK\r\n\r\n${told(asked)}`));
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => site.close().closeAllConnections());
  return site.address().port;
}

async function startProxy(route) {
  const failures = [];
  const proxy = new CheckingProxy({routeTo: async () => route, onFailure: (_, {code}) => failures.push(code)});
  const address = await proxy.listen();
  onTestFinished(() => proxy.close());
  async function post(host) {
    const options = {method: 'POST', path: `http://${host}/form`, headers: {host}};
    const [answer] = await once(request(address, options).end('body'), 'response');
    return [answer.headers['set-cookie'], await text(answer)];
  }
  async function tunnel(host) {
    const [, socket, early] = await once(request(address, {method: 'CONNECT', path: host}).end(), 'connect');
    socket.write(`GET /inside HTTP/1.0\r\n\r\n`);
    return early + (await text(socket));
  }
  return {post, tunnel, failures};
}

test('requests and tunnels go to the address that was checked, whatever the name resolves to', async () => {
  const host = `site.invalid:${await startSite()}`;
  const {post, tunnel} = await startProxy(HERE);
  expect(await post(host)).toEqual([['a=1', 'b=2'], `POST /form ${host} |body`]);
  expect(await tunnel(host)).toContain('GET /inside');
});

test("both go on through the user's own proxy, with its login", async () => {
  const {post, tunnel} = await startProxy({proxy: new URL(`http://me:fake@127.0.0.1:${await startSite()}`)});
  const login = `Basic ${btoa('me:fake')}`;
  expect((await post('site.invalid'))[1]).toBe(`POST http://site.invalid/form site.invalid ${login}|body`);
  expect(await tunnel('site.invalid:443')).toBe(`CONNECT site.invalid:443 site.invalid:443 ${login}`);
});

test.each([
  ['that the gate refuses', undefined, startSite, []],
  ['that is down', HERE, freePort, ['ECONNREFUSED', 'ECONNREFUSED']],
])('for a host %s, the proxy hangs up', async (_, route, portOf, reasons) => {
  const host = `127.0.0.1:${await portOf()}`;
  const {post, tunnel, failures} = await startProxy(route);
  await expect(post(host)).rejects.toThrow('hang up');
  await expect(tunnel(host)).rejects.toThrow('hang up');
  expect(failures).toEqual(reasons);
});
