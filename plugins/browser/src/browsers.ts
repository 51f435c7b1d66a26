import {type PluginApi, type PluginSession, timerMs} from 'hermes/kit';
import type {Browser, Page} from 'playwright-core';
import {AddressGuard} from './address-guard.ts';
import {hasOwnRouting, openBrowser} from './launch.ts';
import {browserSettings} from './settings.ts';
import {Tab} from './tab.ts';

/** A profile's one browser, and a tab in it for each session. */
export class Browsers {
  readonly guard: AddressGuard;
  readonly #api: PluginApi;
  readonly #tabs = new Map<string, Tab>();
  readonly #hasOwnRouting: boolean;
  #browser: Promise<Browser> | undefined;
  #cdpUrl: string | undefined;

  constructor(api: PluginApi) {
    this.guard = new AddressGuard(api.profile);
    this.#api = api;
    this.#hasOwnRouting = hasOwnRouting(api);
    this.#cdpUrl = api.profile.get(browserSettings.cdpUrl) || undefined;
  }

  /** Whether it is the user's own browser, with their logins. */
  get isShared(): boolean {
    return this.#cdpUrl !== undefined;
  }

  async tabFor(session: PluginSession, signal: AbortSignal): Promise<Tab> {
    const current = this.#tabs.get(session.session_id);
    if (current && !current.page.isClosed()) return current;
    const browser = await this.#open(session, signal);
    const page = await this.#newPage(browser);
    const tab = new Tab(page, timerMs(this.#api.profile.get(browserSettings.timeout)));
    this.#tabs.set(session.session_id, tab);
    return tab;
  }

  async closeTab(sessionId: string): Promise<void> {
    const tab = this.#tabs.get(sessionId);
    this.#tabs.delete(sessionId);
    this.guard.forget(sessionId);
    await tab?.close();
  }

  async connect(cdpUrl: string, session: PluginSession, signal: AbortSignal): Promise<void> {
    const browser = await openBrowser(this.#api, cdpUrl, session, signal);
    await this.disconnect();
    this.#cdpUrl = cdpUrl;
    this.#browser = Promise.resolve(browser);
  }

  /** Ends a browser that Hermes started. The user's own only loses the tabs that Hermes opened. */
  async disconnect(): Promise<void> {
    const browser = await this.#browser?.catch(() => undefined);
    this.#browser = this.#cdpUrl = undefined;
    await Promise.all([...this.#tabs.keys()].map((id) => this.closeTab(id)));
    await browser?.close();
    this.guard.close();
  }

  async status(sessionId: string): Promise<string> {
    const browser = await this.#browser?.catch(() => undefined);
    const whose = this.#cdpUrl
      ? `your browser at ${this.#api.mask(this.#cdpUrl)}`
      : 'a browser of its own, with an empty profile';
    const page = this.#tabs.get(sessionId)?.page;
    if (!browser?.isConnected()) return `Not running. On first use, Hermes works in ${whose}.`;
    return `Working in ${whose} (${browser.version()})${page && !page.isClosed() ? `, on ${page.url()}` : ''}.`;
  }

  async #newPage(browser: Browser): Promise<Page> {
    if (this.isShared) {
      const page = await (browser.contexts()[0] ?? browser).newPage();
      await this.#guardPage(page);
      return page;
    }
    const proxy = this.#hasOwnRouting ? undefined : {server: await this.guard.proxyAddress()};
    const page = await browser.newPage({acceptDownloads: false, ...(proxy && {proxy})});
    if (!proxy) await this.guard.watchSockets(page.context());
    return page;
  }

  /** In the user's own browser, the other tabs are none of our business. */
  async #guardPage(page: Page): Promise<void> {
    // A window may have closed again before it is watched.
    page.on('popup', (popup) => this.#guardPage(popup).catch(() => {}));
    await this.guard.watchRequests(await page.context().newCDPSession(page));
    await this.guard.watchSockets(page);
  }

  #open(session: PluginSession, signal: AbortSignal): Promise<Browser> {
    const reopen = async () => {
      const cdpUrl = this.#cdpUrl;
      const browser = await openBrowser(this.#api, cdpUrl, session, signal);
      if (!cdpUrl && this.#hasOwnRouting) await this.guard.watchRequests(await browser.newBrowserCDPSession());
      return browser;
    };
    this.#browser = this.#browser?.then((browser) => (browser.isConnected() ? browser : reopen()), reopen) ?? reopen();
    return this.#browser;
  }
}
