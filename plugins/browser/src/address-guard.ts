import {loadDownloads, type Profile} from 'hermes/kit';
import type {CDPSession} from 'playwright-core';

const MOST_REPORTED = 5;

/** Keeps pages from private addresses that the user has not agreed to, however a request comes about. */
export class AddressGuard {
  readonly #profile: Profile;
  /** The hosts, with their ports, that each session had approved. A request does not say whose page made it. */
  readonly #approved = new Map<string, Set<string>>();
  readonly #verdicts = new Map<string, Promise<boolean>>();
  readonly #blocked = new Set<string>();

  constructor(profile: Profile) {
    this.#profile = profile;
  }

  /** A name that does not resolve here fails in the browser, with a better message. */
  async isPrivate(url: URL): Promise<boolean> {
    const place = await (await loadDownloads()).locate(url, this.#profile).catch(() => undefined);
    return place?.isForbidden ?? false;
  }

  approve(sessionId: string, {host}: URL): void {
    this.#approved.set(sessionId, new Set(this.#approved.get(sessionId)).add(host));
  }

  forget(sessionId: string): void {
    this.#approved.delete(sessionId);
  }

  /** Checks each request of a page, or of a whole browser. Playwright's own routing does not see redirects. */
  async watch(target: CDPSession): Promise<void> {
    target.on('Fetch.requestPaused', async ({requestId, request}) => {
      const answer = (await this.#admits(request.url))
        ? target.send('Fetch.continueRequest', {requestId})
        : target.send('Fetch.failRequest', {requestId, errorReason: 'BlockedByClient'});
      // It fails when the page has gone meanwhile.
      await answer.catch(() => {});
    });
    await target.send('Fetch.enable', {patterns: [{urlPattern: 'http*'}]});
  }

  /** What to tell the model of the requests that were stopped since the last time, if any were. */
  report(): string {
    const hosts = [...this.#blocked].join(', ');
    this.#blocked.clear();
    this.#verdicts.clear();
    return hosts && `[Blocked as private: ${hosts}. Opening an address with browser_navigate asks the user for it.]`;
  }

  async #admits(address: string): Promise<boolean> {
    if (!URL.canParse(address)) return false;
    const url = new URL(address);
    const {host} = url;
    if ([...this.#approved.values()].some((hosts) => hosts.has(host))) return true;
    if (!this.#verdicts.has(host)) this.#verdicts.set(host, this.isPrivate(url));
    if (!(await this.#verdicts.get(host))) return true;
    if (this.#blocked.size < MOST_REPORTED) this.#blocked.add(host);
    return false;
  }
}
