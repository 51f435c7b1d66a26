import {HermesError, type ToolOutput} from 'hermes/kit';
import {errorMessage, head, oneLine} from 'hermes/shared';
import type {Locator, Page} from 'playwright-core';
import {Dialogs} from './dialogs.ts';
import {maskPasswords, passwordsIn} from './passwords.ts';

const KEPT_MESSAGES = 200;
/** A page gets this long to react before it is looked at. */
const SETTLE_MS = 150;

/** The page that one session works in. It follows a link into a new window. */
export class Tab {
  page: Page;
  readonly messages: string[] = [];
  readonly dialogs = new Dialogs();
  /** Does again what the model did last, to accept a dialog that it raised. */
  repeatAction: (() => Promise<ToolOutput | undefined>) | undefined;
  readonly #pages: Page[] = [];
  readonly #timeoutMs: number;

  constructor(page: Page, timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
    this.page = page;
    this.#adopt(page);
  }

  async open({href}: URL): Promise<void> {
    const {page} = this;
    const shown = page.waitForEvent('domcontentloaded').catch(() => {});
    try {
      await page.goto(href, {waitUntil: 'domcontentloaded'});
    } catch (error) {
      // The browser's error page comes a moment later, and would interrupt the next navigation.
      if (/net::ERR_(?!ABORTED)/.test(errorMessage(error))) await shown;
      throw error;
    }
  }

  element(ref: string): Locator {
    const name = ref.match(/^\W*(?:ref=)?((?:f\d+)?e\d+)\W*$/)?.[1];
    if (!name) throw new HermesError('invalid_ref', 'ref must come from a snapshot, such as e5.');
    return this.page.locator(`aria-ref=${name}`);
  }

  /** The page's accessibility tree, from character `offset` on. */
  async snapshot(room: number, offset = 0): Promise<string> {
    await this.page.waitForTimeout(SETTLE_MS).catch(() => {});
    const {page} = this;
    await page.waitForLoadState('domcontentloaded');
    const tree = (await this.withoutPasswords(() => page.ariaSnapshot({mode: 'ai'}))).replaceAll(
      ' [cursor=pointer]',
      '',
    );
    const title = await page.title();
    // A window that opened meanwhile is the one that the next action goes to.
    if (page !== this.page) return this.snapshot(room, offset);
    const heading = [`${oneLine(title, 100)} (${oneLine(page.url(), 300)})`, this.dialogs.report()]
      .filter(Boolean)
      .join('\n');
    const part = head(tree.slice(offset), Math.max(100, room - heading.length - 100));
    const end = offset + part.length;
    return `${heading}\n${part}${end < tree.length ? `\n[More follows: browser_snapshot with offset=${end}]` : ''}`;
  }

  /** Text from the page. Its password fields are read before and after, since the page may change meanwhile. */
  async withoutPasswords(read: () => Promise<string>): Promise<string> {
    const {page} = this;
    const before = await passwordsIn(page);
    const text = await read();
    return maskPasswords(text, [...before, ...(await passwordsIn(page))]);
  }

  /** From the first page of a new window, back leads to the window that opened it. */
  async back(): Promise<void> {
    const {page} = this;
    const url = page.url();
    const response = await page.goBack({waitUntil: 'commit'});
    if (!response && page.url() === url && (await page.opener())) await page.close();
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#pages.map((page) => page.close()));
  }

  #adopt(page: Page): void {
    this.page = page;
    this.#pages.push(page);
    page.setDefaultTimeout(this.#timeoutMs);
    const log = (line: string) => this.messages.push(oneLine(line, 500)) > KEPT_MESSAGES && this.messages.shift();
    page.on('console', (message) => log(`${message.type()}: ${message.text()}`));
    page.on('pageerror', (error) => log(`uncaught: ${error.message}`));
    page.on('popup', (popup) => this.#adopt(popup));
    page.on('close', () => {
      this.page = this.#pages.findLast((other) => !other.isClosed()) ?? page;
    });
    page.on('dialog', (dialog) => this.dialogs.handle(dialog));
  }
}
