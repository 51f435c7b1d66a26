import {expect, test} from 'vitest';
import {sandbox} from '../support/sandbox.ts';
import {listen} from './support.ts';

test('a timeout of years waits, though Node would fire such a timer at once', async () => {
  const box = sandbox();
  const url = await listen((_, response) => setTimeout(() => response.end('Late page'), 50));
  const config = {web: {timeout: 1e9}, security: {allowed_private_hosts: [new URL(url).host]}};
  const server = await box.model([{calls: [{name: 'web_extract', args: {urls: [url]}}]}, 'done'], {config});
  expect((await box.run(['-z', 'hi'])).code).toBe(0);
  expect(server.requests[1].toolResults[0]).toContain('Late page');
});

test('so does that of `fallback test`', async () => {
  const box = sandbox();
  await box.model(['OK'], {config: {fallback: {timeout: 1e9}}});
  expect(await box.json(['fallback', 'test'])).toMatchObject({ok: true});
});
