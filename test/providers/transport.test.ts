import {createServer} from 'node:http';
import {createServer as createTcpServer} from 'node:net';
import {describe, expect, test} from 'vitest';
import {proxyFor} from '../../src/kit/proxy.ts';
import {chunk, DONE} from '../support/openai-wire.ts';
import {modelServer} from '../support/sandbox.ts';
import {ask, failureOf, KEY, listen, open, scripted} from './support.ts';

const ANSWER = `data: ${JSON.stringify(chunk({content: 'ok'}, 'stop'))}\n\n${DONE}`;
const modelAt = async (base_url, env = {}, agent = {}) =>
  (await open({model: {default: 'x', base_url, api_key: KEY}, agent: {api_max_retries: 0, ...agent}}, {env})).model;

describe('connections', () => {
  test('one connection serves every step, and one that went stale is replaced without a retry', async () => {
    let served = 0;
    const {port, sockets} = await listen(
      createServer((request, response) => (++served === 4 ? request.socket.destroy() : response.end(ANSWER))),
    );
    const model = await modelAt(`http://127.0.0.1:${port}`);
    for (let step = 0; step < 3; step++) await ask(model);
    expect(sockets).toHaveLength(1);
    expect((await ask(model)).events).toEqual([{type: 'text', text: 'ok'}]);
    expect(sockets).toHaveLength(2);
  });

  test.each([
    ['ends', {}],
    ['is cut once the model has finished', {ending: 'drop'}],
  ])('a fast stream, read in batches, arrives whole when it %s', async (_, ending) => {
    const words = Array.from({length: 300}, (_, index) => `wörd ${index} `);
    const frames = [...words.map((content) => chunk({content})), chunk({}, 'stop')];
    const {ask} = await scripted([{frames, gapMs: 1, ...ending}, 'next']);
    expect((await ask()).text).toBe(words.join(''));
    expect((await ask()).text).toBe('next');
  });

  test('a server that has stopped is unreachable', async () => {
    const {ask, server} = await scripted([]);
    await server.close();
    expect(await failureOf(ask())).toMatchObject({
      code: 'unreachable',
      message: expect.stringContaining('ECONNREFUSED'),
    });
  });

  test('a handshake that never ends runs into the connect timeout', async () => {
    const {port} = await listen(createTcpServer());
    const error = await failureOf(ask(await modelAt(`https://127.0.0.1:${port}`, {}, {api_connect_timeout: 0.1})));
    expect(error).toMatchObject({code: 'unreachable', message: expect.stringContaining('within 0.1 s')});
  });

  test('a redirect is followed only within the origin', async () => {
    const other = await modelServer(['stolen']);
    const moved = (location) => ({status: 307, headers: {location}});
    const {ask, server} = await scripted([moved('/v2/chat/completions'), 'ok', moved(`${other.url}/chat/completions`)]);
    expect((await ask()).text).toBe('ok');
    expect(server.requests[1]).toMatchObject({path: '/v2/chat/completions', headers: {authorization: `Bearer ${KEY}`}});
    expect((await failureOf(ask())).message).toContain(`redirects to ${other.url}`);
    expect(other.requests).toEqual([]);
  });
});

describe('proxies', () => {
  test("plain requests are handed to the profile's HTTP_PROXY", async () => {
    const proxy = await modelServer(['ok']);
    await ask(await modelAt('http://model.test/v1', {HTTP_PROXY: proxy.url.replace('//', '//me:p%40ss@')}));
    expect(proxy.requests[0]).toMatchObject({
      path: 'http://model.test/v1/chat/completions',
      headers: {host: 'model.test', 'proxy-authorization': `Basic ${btoa('me:p@ss')}`},
    });
  });

  test.each([
    ['refuses', 'HTTP/1.1 407 Proxy Authentication Required\r\ncontent-length: 0\r\n\r\n', {}, 'authentication'],
    ['never answers', '', {api_connect_timeout: 1}, 'unreachable'],
  ])('a tunnel that the proxy %s is closed without the key', async (_name, answer, agent, code) => {
    let heard = '';
    const proxy = createTcpServer((socket) =>
      socket.on('data', (data) => {
        heard += data;
        socket.write(answer);
      }),
    );
    const {port, sockets} = await listen(proxy);
    const error = await failureOf(
      ask(await modelAt('https://model.test/v1', {HTTPS_PROXY: `127.0.0.1:${port}`}, agent)),
    );
    expect(error.code).toBe(code);
    await expect.poll(() => sockets[0].destroyed).toBe(true);
    expect(heard).toMatch(/^CONNECT model.test:443 /);
    expect(heard).not.toContain(KEY);
  });

  test.each([
    ['https://api.model.test', '', true],
    ['https://api.model.test', '*', false],
    ['https://api.model.test', 'a.test, Model.test', false],
    ['https://api.model.test', '.model.test', false],
    ['https://api.model.test', 'del.test', true],
    ['https://api.model.test', '*.model.test:443', false],
    ['https://api.model.test', 'model.test:8443', true],
    ['https://192.0.2.7', '192.0.2.0/24', false],
    ['https://192.0.2.7', '198.51.100.0/24', true],
    ['https://localhost:1', '', false],
    ['http://api.model.test', '', false],
  ])('%s with NO_PROXY=%s', (address, NO_PROXY, isProxied) => {
    const env = {HTTPS_PROXY: 'http://proxy.test:3128', NO_PROXY};
    expect(proxyFor(new URL(address), (name) => env[name])?.host).toBe(isProxied ? 'proxy.test:3128' : undefined);
  });
});
