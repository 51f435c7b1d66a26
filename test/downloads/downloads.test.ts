import {execFileSync} from 'node:child_process';
import {createHash} from 'node:crypto';
import {once} from 'node:events';
import {readdirSync, readFileSync} from 'node:fs';
import {createServer} from 'node:http';
import {dirname} from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import {hubFile, npmPackages, obtain} from '../../src/kit/downloads/index.ts';
import {startRuntime} from '../support/runtime.ts';
import {sandbox} from '../support/sandbox.ts';

const WEIGHTS = Buffer.from(Array.from({length: 300_000}, (_, index) => index % 251));
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

async function serve(handle) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    handle(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const gets = () => requests.filter(({method}) => method === 'GET');
  return {url: `http://127.0.0.1:${server.address().port}`, requests, gets};
}

/** A hub that, like the real one, names the checksum and redirects to another host. */
async function setUp(behaviour = {}, env = (hub) => ({HF_ENDPOINT: hub.url})) {
  const store = await serve(({method, headers}, response) => {
    const bytes = behaviour.bytes ?? WEIGHTS;
    const start = behaviour.ignoresRange ? 0 : Number(/\d+/.exec(headers.range ?? '0')[0]);
    const range = start ? {'content-range': `bytes ${start}-${bytes.length - 1}/${bytes.length}`} : {};
    response.writeHead(start ? 206 : 200, {'content-length': bytes.length - start, ...range});
    if (method === 'HEAD' || !behaviour.stopAfter) return response.end(bytes.subarray(start));
    if (start + behaviour.stopAfter >= bytes.length) return response.end(bytes.subarray(start));
    response.write(bytes.subarray(start, start + behaviour.stopAfter), () => behaviour.hangs || response.socket.end());
  });
  const hub = await serve((_request, response) => {
    const busy = behaviour.busy?.shift();
    if (busy) return response.writeHead(busy, {'retry-after': behaviour.retryAfter ?? '1'}).end();
    const checksum = behaviour.checksum ?? sha256(behaviour.bytes ?? WEIGHTS);
    response
      .writeHead(behaviour.status ?? 302, {location: `${store.url}/blob`, 'x-linked-etag': `"${checksum}"`})
      .end();
  });
  const box = sandbox();
  Object.assign(box.env, {HF_TOKEN: 'fake-hub-token'}, env(hub));
  const {profile} = await startRuntime(box);
  const file = hubFile(profile, {repository: 'maker/tiny', file: 'tiny.gguf', bytes: 300_000});
  const get = (options) => obtain([file], {profile, purpose: 'The test', yes: true, mayAsk: false, ...options});
  const isWhole = () => readFileSync(file.path).equals(behaviour.bytes ?? WEIGHTS);
  return {box, hub, store, profile, file, get, isWhole};
}

test('two callers share one download, and only the hub sees the token', async () => {
  const {hub, store, file, get, isWhole} = await setUp();
  await Promise.all([get(), get()]);
  expect(isWhole()).toBe(true);
  expect(readdirSync(dirname(file.path))).toEqual(['tiny.gguf']);
  expect(store.gets()).toHaveLength(1);
  expect(hub.requests[0].url).toBe('/maker/tiny/resolve/main/tiny.gguf');
  expect(hub.requests[0].headers.authorization).toBe('Bearer fake-hub-token');
  expect(store.requests.filter(({headers}) => headers.authorization)).toEqual([]);
});

test('a connection that keeps breaking is continued', async () => {
  const {store, get, isWhole} = await setUp({stopAfter: 50_000});
  await get();
  expect(isWhole()).toBe(true);
  expect(store.gets().at(-1).headers.range).toMatch(/^bytes=2\d{5}-$/);
});

test.each([
  ['continues', {}, 'bytes=100000-'],
  ['starts again where ranges are ignored', {ignoresRange: true}, 'bytes=100000-'],
  ['starts again when the file has changed', {bytes: Buffer.alloc(200_000, 7)}, undefined],
])('an interrupted download %s', async (_name, change, range) => {
  const behaviour = {stopAfter: 100_000, hangs: true};
  const {box, store, file, get, isWhole} = await setUp(behaviour);
  const stop = new AbortController();
  const first = get({signal: stop.signal}).catch((error) => error);
  await expect.poll(() => box.exists(`${file.path}.part`) && readFileSync(`${file.path}.part`).length).toBe(100_000);
  stop.abort(new Error('stopped'));
  expect((await first).message).toBe('stopped');
  expect(file.isPresent()).toBe(false);

  Object.assign(behaviour, {stopAfter: 0}, change);
  await get();
  expect(isWhole()).toBe(true);
  expect(store.gets().at(-1).headers.range).toBe(range);
});

test.each([
  [{checksum: 'a'.repeat(64)}, {code: 'checksum_mismatch'}],
  [{status: 401}, {code: 'download_refused', suggestion: expect.stringContaining('HF_TOKEN')}],
  [
    {busy: [429], retryAfter: '86400'},
    {code: 'download_failed', message: expect.stringContaining('429')},
  ],
])('%j leaves no file', async (behaviour, error) => {
  const {box, file, get} = await setUp(behaviour);
  await expect(get()).rejects.toMatchObject(error);
  expect([file.isPresent(), box.exists(`${file.path}.part`)]).toEqual([false, false]);
});

test('a busy hub is waited out, before and during the download', async () => {
  const lines = [];
  const {get, isWhole} = await setUp({busy: [429, 0, 0, 503]});
  await get({report: (line) => lines.push(line)});
  expect(isWhole()).toBe(true);
  expect(lines.join('\n')).toMatch(/busy \(429\)\. Trying again in 1 s.*Downloading.*busy \(503\)/s);
});

test.each([
  ['.cache/huggingface/token', () => ({})],
  ['hub/token', () => ({HF_HOME: '~/hub'})],
  ['login', () => ({HF_TOKEN_PATH: '~/login'})],
])('a login that is saved in %s is used', async (file, env) => {
  const {box, hub, get} = await setUp({}, ({url}) => ({HF_ENDPOINT: url, HF_TOKEN: '', ...env()}));
  box.write(`${box.folder}/${file}`, 'fake-saved-token\r\n');
  await get();
  expect(hub.requests[0].headers.authorization).toBe('Bearer fake-saved-token');
});

test('the hub hears nothing without consent', async () => {
  const {hub, profile, get, isWhole} = await setUp();
  await expect(get({yes: false})).rejects.toMatchObject({
    message: expect.stringContaining('(300 kB)'),
    suggestion: expect.stringContaining('--yes'),
  });
  const session = {setting: () => false, ask: async () => 'no'};
  await expect(get({yes: false, session})).rejects.toMatchObject({code: 'download_declined'});
  expect(hub.requests).toEqual([]);
  await profile.set('downloads.auto_accept', true);
  await get({yes: false});
  expect(isWhole()).toBe(true);
});

test('a proxy carries the requests', async () => {
  const {hub, get, isWhole} = await setUp({}, ({url}) => ({HF_ENDPOINT: 'http://hub.invalid', HTTP_PROXY: url}));
  await get();
  expect(isWhole()).toBe(true);
  expect(hub.requests[0].url).toBe('http://hub.invalid/maker/tiny/resolve/main/tiny.gguf');
});

test('a name cannot leave the downloads folder', async () => {
  const {profile} = await setUp();
  expect(() => hubFile(profile, {repository: 'maker/tiny', file: '../../x.gguf'})).toThrow('not a plain relative');
});

test('a package is installed without its scripts, and imported', async () => {
  const box = sandbox();
  const scripts = {postinstall: `touch ${box.work}/ran`};
  const manifest = {name: 'tiny', version: '1.0.0', type: 'module', main: 'index.js', scripts};
  box.write('package/package.json', JSON.stringify(manifest));
  box.write('package/index.js', 'export const answer = 42;');
  const tarball = execFileSync('tar', ['-cz', 'package'], {cwd: box.work});
  const registry = await serve(({url}, response) => {
    const versions = {'1.0.0': {...manifest, dist: {tarball: `${registry.url}/tiny.tgz`}}};
    response.end(url.endsWith('.tgz') ? tarball : JSON.stringify({name: 'tiny', versions}));
  });
  box.env.npm_config_registry = registry.url;
  const {profile} = await startRuntime(box);
  const tiny = npmPackages(profile, {packages: {tiny: '1.0.0'}, bytes: 1000});
  await obtain([tiny], {profile, purpose: 'The test', yes: true});
  expect(box.exists('ran')).toBe(false);
  const script = `require(${JSON.stringify(`${tiny.path}/import.cjs`)})('tiny').then(({answer}) => console.log(answer))`;
  expect(execFileSync(process.execPath, ['-e', script], {encoding: 'utf8', env: {}})).toBe('42\n');
});
