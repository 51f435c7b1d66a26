import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {readFileSync} from 'node:fs';
import {createServer} from 'node:http';
import {join} from 'node:path';
import {describe, expect, onTestFinished, test} from 'vitest';
import {findChromium, OFFLINE, useBrowser} from '../../../test/support/browser.ts';
import {startRuntime} from '../../../test/support/runtime.ts';
import {ROOT, sandbox} from '../../../test/support/sandbox.ts';
import {PLAYWRIGHT} from '../src/launch.ts';
import browser from '../src/register.ts';
import {Tab} from '../src/tab.ts';

const chromium = findChromium();
const FORM = `<title>Greeter</title><form action="/hello"><label>Name <input name="who"></label><button>Send</button></form><script>console.error('oops')</script>`;
const call = (action, args = {}) => ({calls: [{name: `browser_${action}`, args}]});
const refOf = ({toolResults}, role) => toolResults.at(-1).match(new RegExp(`${role}[^\\n]*ref=(\\w+)`))[1];

async function serve(handler) {
  const site = createServer(handler).listen(0, '127.0.0.1');
  await once(site, 'listening');
  onTestFinished(() => site.close().closeAllConnections());
  return `http://127.0.0.1:${site.address().port}/`;
}

/** A user with a small site, whose npm can reach the registry for the first-use download. */
async function setUp() {
  const box = sandbox();
  const inherited = Object.entries(process.env).filter(([name]) =>
    /^(npm_config_(registry|cafile|cache|userconfig)|NODE_EXTRA_CA_CERTS|https?_proxy)$/i.test(name),
  );
  Object.assign(box.env, Object.fromEntries(inherited));
  const url = await serve(({url}, response) => {
    const who = new URL(url, 'http://site').searchParams.get('who');
    response.writeHead(200, {'content-type': 'text/html; charset=utf-8'}).end(who ? `<h1>Hello ${who}</h1>` : FORM);
  });
  return {box, url};
}

test('the version that is downloaded is the one that the code is checked against', () => {
  const {version} = JSON.parse(readFileSync(join(ROOT, 'node_modules/playwright-core/package.json'), 'utf8'));
  expect(PLAYWRIGHT.packages['playwright-core']).toBe(version);
});

describe.skipIf(!chromium)('with Chromium', () => {
  const {newPage} = useBrowser();

  test('a link into a new window is followed, and back returns from it', async () => {
    const {url} = await setUp();
    const tab = new Tab((await newPage()).page, 30_000);
    await tab.page.setContent(`<a href="${url}?who=you" target="_blank">Open</a>`);
    await tab.page.click('a');
    await expect.poll(() => tab.snapshot(1000)).toContain('Hello you');

    await tab.back();
    expect(await tab.snapshot(1000)).toContain('link "Open"');
  });

  test('a page opens right after one that could not be reached', async () => {
    const {url} = await setUp();
    const broken = await serve((request) => request.destroy());
    const tab = new Tab((await newPage()).page, 30_000);
    await expect(tab.open(new URL(broken))).rejects.toThrow('ERR_EMPTY_RESPONSE');
    await tab.open(new URL(url));
    expect(await tab.snapshot(1000)).toContain('Greeter');
  });

  test('after consent to the download and to a private address, the agent fills in a form and sees the result', async () => {
    const {box, url} = await setUp();
    const server = await box.model(
      [
        ...[call('navigate', {url}), 'denied', call('navigate', {url}), 'not downloaded', call('navigate', {url})],
        (request) => call('type', {ref: `@${refOf(request, 'textbox')}`, text: '世界'}),
        (request) => call('click', {ref: refOf(request, 'button')}),
        ...[
          call('click', {ref: 'e999'}),
          call('console'),
          call('navigate', {url: 'file:///etc/hosts'}),
          call('screenshot'),
          'done',
        ],
      ],
      {config: {browser: {executable_path: chromium, args: [...OFFLINE, '--no-sandbox']}}},
    );
    const allow = ['--allow', 'tool:browser_navigate'];
    expect((await box.run(['-z', 'go'])).stderr).toContain('private address');
    await box.run(['-z', 'go', ...allow]);
    expect(server.requests[3].toolResults[0]).toContain('--yes');

    expect(await box.run(['-z', 'go', ...allow], {env: {HERMES_ACCEPT_DOWNLOADS: '1'}})).toMatchObject({
      code: 0,
      stdout: 'done\n',
    });

    const expected = [
      /^Greeter.*textbox "Name"/s,
      /世界/,
      /heading "Hello 世界"/,
      /no e999/,
      /error: oops/,
      /only http/,
      /screenshot/,
    ];
    expect(server.requests.at(-1).toolResults).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
    expect(server.requests.at(-1).raw).toContain('data:image/jpeg');
  });

  test('a page reaches a private address by no redirect, link or request of its own, until that is approved', async () => {
    const {box} = await setUp();
    const reached = [];
    const inner = await serve(({url}, response) => {
      reached.push(url);
      response.writeHead(200, {'content-type': 'text/html'}).end('<h1>Inside</h1>');
    });
    const named = inner.replace('127.0.0.1', 'localhost');
    const outer = await serve(({url}, response) => {
      if (url === '/away') return response.writeHead(302, {location: `${inner}redirect`}).end();
      response.writeHead(200, {'content-type': 'text/html'}).end(
        `<a href="${inner}link">Here</a><button onclick="window.open('${inner}window')">There</button>
        <img src="${inner}image"><img src="/away"><iframe src="${named}frame"></iframe><script src="${inner}script"></script>
        <script>fetch('${inner}fetch'); new Worker(URL.createObjectURL(new Blob(["fetch('${inner}worker')"])))</script>`,
      );
    });
    let reachedUnasked;
    const server = await box.model(
      [
        call('navigate', {url: `${outer}away`}),
        call('navigate', {url: outer}),
        (request) => call('click', {ref: refOf(request, 'link')}),
        call('navigate', {url: outer}),
        (request) => call('click', {ref: refOf(request, 'button')}),
        () => {
          reachedUnasked = [...reached];
          return call('navigate', {url: inner});
        },
        call('navigate', {url: `${outer}away`}),
        'done',
      ],
      {
        config: {
          browser: {executable_path: chromium, args: [...OFFLINE, '--no-sandbox']},
          security: {allowed_private_hosts: [new URL(outer).host]},
          downloads: {auto_accept: true},
        },
      },
    );
    expect(await box.run(['-z', 'go', '--allow', 'tool:browser_navigate'])).toMatchObject({code: 0, stdout: 'done\n'});

    const results = server.requests.at(-1).toolResults;
    expect(reachedUnasked).toEqual([]);
    for (const result of results.slice(0, 3))
      expect(result).toMatch(new RegExp(`Blocked as private: .*${new URL(inner).host}`));
    expect(results.slice(1).join()).not.toContain('Error:');
    expect(results.at(-1)).toContain('heading "Inside"');
    expect(reached).toContain('/redirect');
  });

  test("/browser connects to the user's own browser, asks before acting in it, and leaves it running", async () => {
    const {box, url} = await setUp();
    const flags = [
      '--headless',
      '--no-sandbox',
      '--no-first-run',
      '--remote-debugging-port=0',
      `--user-data-dir=${box.folder}/chrome`,
      ...OFFLINE,
    ];
    const own = spawn(chromium, [...flags, 'about:blank'], {env: box.env, stdio: 'ignore', detached: true});
    onTestFinished(() => void process.kill(-own.pid, 'SIGKILL'));
    await expect.poll(() => box.read('../chrome/DevToolsActivePort')).toContain('devtools');
    const address = `http://127.0.0.1:${box.read('../chrome/DevToolsActivePort').split('\n')[0]}`;
    const other = await serve((_, response) => response.end('Another program'));
    const away = await serve((_, response) => response.writeHead(302, {location: other}).end());
    const allowed = [url, away].map((each) => new URL(each).host);
    const config = {security: {allowed_private_hosts: allowed}, downloads: {auto_accept: true}};
    const server = await box.model(
      [call('navigate', {url: away}), call('navigate', {url}), call('press', {key: 'Enter'}), 'ok'],
      {config},
    );
    const chat = await (await startRuntime(box, {browser})).session();

    await chat.slash(`/browser connect ${address}`);
    expect((await chat.submit('go')).denied).toMatchObject([{tool: 'browser_press'}]);
    expect(server.requests.at(-1).toolResults[0]).toContain('Blocked as private');
    expect((await chat.slash('/browser')).text).toMatch(new RegExp(`your browser.*${url}`));
    expect((await chat.slash('/browser disconnect')).text).toContain('Not running');
    expect((await fetch(`${address}/json/version`)).ok).toBe(true);
  });
});

test('doctor fails when the configured browser is not there', async () => {
  const box = sandbox();
  await box.model(() => 'ok', {config: {browser: {executable_path: '/no/such/browser'}}});
  expect(await box.run(['doctor'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('no browser at /no/such/browser'),
  });
});
