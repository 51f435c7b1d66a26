import type {LookupAddress} from 'node:dns';
import {once} from 'node:events';
import {
  Agent,
  createServer,
  request as httpRequest,
  type IncomingMessage,
  type RequestOptions,
  type ServerResponse,
} from 'node:http';
import {request as httpsRequest} from 'node:https';
import {type AddressInfo, connect, type LookupFunction} from 'node:net';
import {type Duplex, pipeline} from 'node:stream';

/** The way to a host: the addresses that were checked, or the user's own proxy. */
export type Route = {addresses: LookupAddress[]} | {proxy: URL};

export interface Gate {
  /** Undefined for a host that may not be reached. */
  routeTo(url: URL): Promise<Route | undefined>;
  /** The browser itself only learns that the proxy hung up. */
  onFailure(url: URL, error: unknown): void;
}

/** The connection goes to what was checked, so DNS cannot change its mind. */
const pinned =
  (addresses: LookupAddress[]): LookupFunction =>
  (_, {all}, done) =>
    all ? done(null, addresses) : done(null, addresses[0]?.address ?? '', addresses[0]?.family);

/** Headers as a flat list, less those that concern only one leg of the way. */
const endToEnd = (raw: string[]) =>
  raw.filter((_, index) => !/^(proxy-.*|connection|keep-alive)$/i.test(raw[index - (index % 2)] ?? ''));

function askProxy(proxy: URL, headers: string[], options: RequestOptions) {
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64');
  const all = [...headers, ...(proxy.username ? ['proxy-authorization', `Basic ${login}`] : [])];
  return (proxy.protocol === 'https:' ? httpsRequest : httpRequest)(proxy.origin, {...options, headers: all});
}

/** `authority` is the host with its port. */
async function openTunnel(url: URL, authority: string, route: Route): Promise<Duplex> {
  if ('addresses' in route) {
    const host = url.hostname.replace(/^\[|\]$/g, '');
    const port = Number(authority.split(':').at(-1));
    const socket = connect({host, port, lookup: pinned(route.addresses), noDelay: true});
    await once(socket, 'connect');
    return socket;
  }
  const asked = askProxy(route.proxy, ['host', authority], {method: 'CONNECT', path: authority, agent: false}).end();
  const [{statusCode}, socket, early] = (await once(asked, 'connect')) as [IncomingMessage, Duplex, Buffer];
  if (statusCode !== 200) {
    socket.destroy();
    throw new Error(`the proxy ${route.proxy.host} answered ${statusCode}`);
  }
  socket.unshift(early);
  return socket;
}

/** An HTTP proxy on loopback that puts each of a browser's connections, WebSockets included, through a gate. */
export class CheckingProxy {
  readonly #gate: Gate;
  readonly #agent = new Agent({keepAlive: true});
  readonly #tunnels = new Map<Duplex, string>();
  // An upload may take as long as it takes, and sites set more cookies than Node expects.
  readonly #server = createServer({requestTimeout: 0, maxHeaderSize: 2 ** 18});

  constructor(gate: Gate) {
    this.#gate = gate;
    this.#server.on('request', (request, response) => this.#forward(request, response).catch(() => response.destroy()));
    this.#server.on('connect', (request, socket) =>
      this.#tunnel(request.url ?? '', socket).catch(() => socket.destroy()),
    );
  }

  /** Returns its address. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1').unref(), 'listening');
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Ends the tunnels to hosts that may no longer be reached, since the browser would use them again. */
  hangUpOn(hosts: ReadonlySet<string>): void {
    for (const [socket, host] of this.#tunnels) if (hosts.has(host)) socket.destroy();
  }

  close(): void {
    this.#server.close().closeAllConnections();
    this.#agent.destroy();
    for (const socket of this.#tunnels.keys()) socket.destroy();
  }

  async #forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(request.url ?? '');
    const route = await this.#gate.routeTo(url);
    if (!route) return void response.destroy();
    const headers = endToEnd(request.rawHeaders);
    const options = {method: request.method, maxHeaderSize: 2 ** 18};
    const outgoing =
      'proxy' in route
        ? askProxy(route.proxy, headers, {...options, path: request.url})
        : httpRequest(url, {...options, headers, agent: this.#agent, lookup: pinned(route.addresses)});
    response.on('close', () => response.writableFinished || outgoing.destroy());
    outgoing.on('error', (error) => {
      if (!response.destroyed) this.#gate.onFailure(url, error);
      response.destroy();
    });
    const [answer] = (await once(request.pipe(outgoing), 'response')) as [IncomingMessage];
    response.writeHead(answer.statusCode ?? 502, answer.statusMessage, endToEnd(answer.rawHeaders)).flushHeaders();
    pipeline(answer, response, () => {});
  }

  async #tunnel(authority: string, browser: Duplex): Promise<void> {
    browser.on('error', () => {}).on('close', () => this.#tunnels.delete(browser));
    // A plain WebSocket is tunnelled too. Port 80 is named as its page would name it, without the number.
    const url = new URL(`${authority.endsWith(':80') ? 'http' : 'https'}://${authority}`);
    this.#tunnels.set(browser, url.host);
    const route = await this.#gate.routeTo(url);
    const fail = (error: unknown) => void this.#gate.onFailure(url, error);
    const site = route && (await openTunnel(url, authority, route).catch(fail));
    if (!site) return void browser.destroy();
    browser.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    pipeline(browser, site, browser, () => site.destroy());
  }
}
