import {loadDownloads, type Profile} from 'hermes/kit';
import {errorCode, errorMessage, loadProxy} from 'hermes/shared';
import type {CDPSession, Page} from 'playwright-core';
import {CheckingProxy, type Route} from './checking-proxy.ts';

const MOST_REPORTED = 5;

type Place = Awaited<ReturnType<Awaited<ReturnType<typeof loadDownloads>>['locate']>>;

/** Keeps pages from private addresses that the user has not agreed to, however a request comes about. */
export class AddressGuard {
  readonly #profile: Profile;
  /** The hosts, with their ports, that each session had approved. A request does not say whose page made it. */
  readonly #approved = new Map<string, Set<string>>();
  readonly #places = new Map<string, Promise<Place | undefined>>();
  readonly #blocked = new Set<string>();
  readonly #failures = new Map<string, string>();
  #proxy: {server: CheckingProxy; address: Promise<string>} | undefined;

  constructor(profile: Profile) {
    this.#profile = profile;
  }

  /** A name that does not resolve here fails later, with a better message. */
  async isPrivate(url: URL): Promise<boolean> {
    return (await this.#locate(url))?.isForbidden ?? false;
  }

  approve(sessionId: string, {host}: URL): void {
    this.#approved.set(sessionId, new Set(this.#approved.get(sessionId)).add(host));
  }

  forget(sessionId: string): void {
    const hosts = [...(this.#approved.get(sessionId) ?? [])];
    this.#approved.delete(sessionId);
    this.#proxy?.server.hangUpOn(new Set(hosts.filter((host) => !this.#isApproved(host))));
  }

  /** The address of the proxy that checks all traffic of the pages that are sent through it. */
  proxyAddress(): Promise<string> {
    if (!this.#proxy) {
      const server = new CheckingProxy({
        routeTo: (url) => this.#routeTo(url),
        onFailure: (url, error) => this.#noteFailure(url, errorCode(error) ?? errorMessage(error)),
      });
      const address = server.listen();
      address.catch(() => this.#proxy?.server === server && this.close());
      this.#proxy = {server, address};
    }
    return this.#proxy.address;
  }

  close(): void {
    this.#proxy?.server.close();
    this.#proxy = undefined;
  }

  /**
   * Where the proxy cannot be used, this checks each HTTP request of a page, or of a whole browser.
   * Playwright's own routing does not see redirects.
   */
  async watchRequests(target: CDPSession): Promise<void> {
    target.on('Fetch.requestPaused', async ({requestId, request}) => {
      const answer = (await this.#admits(request.url))
        ? target.send('Fetch.continueRequest', {requestId})
        : target.send('Fetch.failRequest', {requestId, errorReason: 'BlockedByClient'});
      // It fails when the page has gone meanwhile.
      await answer.catch(() => {});
    });
    await target.send('Fetch.enable', {patterns: [{urlPattern: 'http*'}]});
  }

  /** The same for a page's WebSockets, which the browser does not count as requests. */
  async watchSockets(page: Pick<Page, 'routeWebSocket'>): Promise<void> {
    await page.routeWebSocket(/./, async (socket) => {
      if (await this.#admits(socket.url())) socket.connectToServer();
      else await socket.close({code: 1008, reason: 'Blocked as private'});
    });
  }

  /** What to tell the model of the requests that were stopped since the last time. `hasFailed` adds those that broke. */
  report(hasFailed: boolean): string {
    const hosts = [...this.#blocked].join(', ');
    const failures = [...this.#failures].map(([host, reason]) => `${host} (${reason})`).join(', ');
    for (const notes of [this.#blocked, this.#failures, this.#places]) notes.clear();
    return [
      hosts && `[Blocked as private: ${hosts}. Opening an address with browser_navigate asks the user for it.]`,
      hasFailed && failures && `[Could not be reached: ${failures}]`,
    ]
      .filter(Boolean)
      .join('\n');
  }

  #isApproved(host: string): boolean {
    return [...this.#approved.values()].some((hosts) => hosts.has(host));
  }

  #noteFailure({host}: URL, reason: string): void {
    if (this.#failures.size < MOST_REPORTED) this.#failures.set(host, reason);
  }

  async #locate(url: URL): Promise<Place | undefined> {
    return (await loadDownloads()).locate(url, this.#profile).catch(() => undefined);
  }

  /** Where an address leads, if that is known, and whether a page may go there. */
  async #judge(url: URL): Promise<{place: Place | undefined; isAdmitted: boolean}> {
    const {host} = url;
    if (!this.#places.has(host)) this.#places.set(host, this.#locate(url));
    const place = await this.#places.get(host);
    const isAdmitted = !place?.isForbidden || this.#isApproved(host);
    if (!isAdmitted && this.#blocked.size < MOST_REPORTED) this.#blocked.add(host);
    return {place, isAdmitted};
  }

  async #admits(address: string): Promise<boolean> {
    return URL.canParse(address) && (await this.#judge(new URL(address))).isAdmitted;
  }

  async #routeTo(url: URL): Promise<Route | undefined> {
    // These names never exist. The browser's reports to its maker are sent to one.
    if (url.hostname.endsWith('.invalid')) return undefined;
    const {place, isAdmitted} = await this.#judge(url);
    if (!isAdmitted) return undefined;
    // Behind a proxy, only the proxy may be able to resolve outside names.
    const proxy = (await loadProxy()).proxyFor(url, (name) => this.#profile.env(name));
    if (proxy) return {proxy};
    if (!place) this.#noteFailure(url, 'there is no such host');
    return place && {addresses: place.addresses};
  }
}
