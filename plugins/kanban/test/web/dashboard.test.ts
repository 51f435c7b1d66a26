import {TimeZone} from 'hermes/shared';
import {describe, expect, onTestFinished, test} from 'vitest';
import {useBrowser} from '../../../../test/support/browser.ts';
import {startRuntime} from '../../../../test/support/runtime.ts';
import {ROOT} from '../../../../test/support/sandbox.ts';
import {showTask} from '../../src/board/queries.ts';
import {importTasks} from '../../src/transfer/import.ts';
import {readTasks} from '../../src/transfer/read.ts';
import {registerViews} from '../../src/views/register.ts';
import {ENGINES, testBoard} from '../support.ts';

const browser = useBrowser();
const HTML = '<img src=x onerror="document.title=1"><b>bold</b>';

async function serve(box, ...flags) {
  const server = box.start([
    'kanban',
    'dashboard',
    '--json',
    ...(flags.includes('--port') ? [] : ['--port', '0']),
    ...flags,
  ]);
  await expect.poll(() => server.output.stdout).toContain('\n');
  return {...server, ...JSON.parse(server.output.stdout)};
}

async function openPage(engine) {
  const setUp = await testBoard(engine);
  const [server, {page, problems}] = await Promise.all([serve(setUp.box), browser.newPage()]);
  const addresses = [];
  page
    .on('request', (request) => addresses.push(request.url()))
    .on('websocket', (socket) => addresses.push(socket.url()));
  await page.goto(server.url);
  const column = (status) => page.getByRole('region', {name: status, exact: true});
  const expectTitles = (status, titles) =>
    expect.poll(() => column(status).locator('.title').allTextContents()).toEqual(titles);
  return {...setUp, server, page, problems, addresses, column, expectTitles};
}

describe.runIf(browser.isInstalled)('in Chromium', () => {
  test.each(ENGINES)('a change from the command line appears at once on %s, and HTML stays text', async (engine) => {
    const {page, kanban, expectTitles, problems, addresses, server} = await openPage(engine);
    await page.getByText('Live').waitFor();
    const {id} = await kanban('create', HTML, '--body', HTML, '--label', HTML);
    await expectTitles('ready', [HTML]);
    await page.locator('.card').click();
    await kanban('comment', id, `Said ${HTML}`);
    await page.getByRole('dialog').getByText(`Said ${HTML}`).waitFor();
    expect(await page.locator('img').count()).toBe(0);
    expect(problems).toEqual([]);
    expect([page.url(), ...addresses].filter((address) => address.includes('hs.'))).toEqual([]);
    expect(addresses.filter((address) => address === server.url.split('#')[0])).toHaveLength(1);
  });

  test('cards move by drag and by keyboard, and a refused move says why', async () => {
    const {page, add, board, column, expectTitles} = await openPage('sqlite');
    const parent = await add('Parent');
    await add('Child', {parents: [parent]});
    await page.getByText('Child').dragTo(column('ready'));
    await page.getByRole('alert').getByText(parent).waitFor();
    await page.locator('.card', {hasText: 'Child'}).focus();
    await page.keyboard.press('ArrowRight');
    await page.keyboard.press('Shift+ArrowRight');
    await expectTitles('running', ['Parent']);
    await page.keyboard.press('Enter');
    await page.getByRole('dialog').getByRole('heading', {name: 'Runs'}).waitFor();
    await page.getByRole('textbox', {name: 'Comment'}).fill('Nearly');
    await page.getByRole('button', {name: 'Comment'}).click();
    await expect.poll(async () => (await showTask(board, parent)).comments).toMatchObject([{body: 'Nearly'}]);
    await page.keyboard.press('Escape');
    await column('running').getByText('Parent').dragTo(column('done'));
    await expectTitles('ready', ['Child']);
  });

  test('thousands of tasks are paged and filtered, with diagnostics and goals beside them', async () => {
    const {page, board, box, column, expectTitles} = await openPage('sqlite');
    const rows = Array.from({length: 3000}, (_, n) => `Task ${n},${n === 2999 ? 'rare,2020-01-01' : ','}`);
    const {ids} = await importTasks(
      board,
      (await readTasks(Buffer.from(['title,label,due', ...rows].join('\n')), {zone: new TimeZone()})).tasks,
    );
    await page.getByText('2,950 more').click();
    await expect.poll(() => column('ready').locator('.card').count()).toBe(100);
    await page.getByLabel('Label').selectOption('rare');
    await expectTitles('ready', ['Task 2999']);
    await page.getByRole('button', {name: 'Diagnostics 1'}).click();
    await page.getByText(`hermes kanban edit ${ids[2999]}`).waitFor();
    await box.json(['goals', 'create', 'Launch', '--progress', '40']);
    await page.getByRole('button', {name: 'Goals'}).click();
    await page.getByText('40%').waitFor();
  });

  test('the page outlives a restart of the server, and shows nothing without a token', async () => {
    const {page, box, server, add, expectTitles} = await openPage('sqlite');
    await page.getByText('Live').waitFor();
    server.child.kill('SIGINT');
    expect((await server.done).code).toBe(0);
    await page.getByText('Reconnecting').waitFor();
    await add('Meanwhile');
    await serve(box, '--port', new URL(server.url).port);
    await expectTitles('ready', ['Meanwhile']);

    const stranger = (await browser.newPage()).page;
    await stranger.goto(`${server.url}x`);
    await stranger.getByText('No valid token').waitFor();
    expect(await stranger.content()).not.toContain('Meanwhile');
    await stranger.getByLabel('Token').fill(server.token);
    await stranger.keyboard.press('Enter');
    await stranger.getByText('Meanwhile').waitFor();
  });
});

test('a token opens its own board only, and bad requests are told apart', async () => {
  const {box, add, kanban} = await testBoard();
  await kanban('boards', 'create', 'other');
  const [own, other] = await Promise.all([serve(box), serve(box, '--board', 'other')]);
  const id = await add('Child', {parents: [await add('Parent')]});
  async function move(token, task, status) {
    const request = {method: 'POST', headers: {authorization: `Bearer ${token}`}, body: JSON.stringify({status})};
    return (await fetch(new URL(`/kanban/api/tasks/${task}/move`, own.url), request)).status;
  }
  expect(await move('', id, 'review')).toBe(401);
  expect(await move(other.token, id, 'review')).toBe(403);
  expect(await move(own.token, id, 'nowhere')).toBe(400);
  expect(await move(own.token, 't_none', 'review')).toBe(404);
  expect(await move(own.token, id, 'ready')).toBe(409);
  expect(await move(own.token, id, 'review')).toBe(200);
});

test("any HTTP host serves the current board to the host's own key", async () => {
  const {box, add} = await testBoard();
  const id = await add('Shared');
  let api;
  await startRuntime(box, {
    kanban(hook) {
      api = hook.api;
      registerViews(api, {root: ROOT});
    },
  });
  const {url, token, close} = await api.serveHttp({port: 0});
  onTestFinished(close);
  expect(await (await fetch(`${url}/kanban`)).text()).toContain('<title>Hermes board');
  const detail = await fetch(`${url}/kanban/api/tasks/${id}`, {headers: {authorization: `Bearer ${token}`}});
  expect((await detail.json()).task.title).toBe('Shared');
});
