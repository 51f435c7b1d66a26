// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files use this syntax
import {chmodSync, statSync} from 'node:fs';
import {expect, test} from 'vitest';
import {homeWith} from '../config/support.ts';

const modeOf = (path) => statSync(path).mode & 0o777;

function readableHome() {
  const box = homeWith({config: 'slack: {bot_token: fake-earlier}\n'});
  chmodSync(box.configPath, 0o644);
  return box;
}

test.each([
  ['model.api_key', 'fake-key-1', 0o600],
  ['kanban.database_url', 'postgres://me:fake-pass@db.test/x', 0o600],
  ['mcp_servers.a', {command: 'serve', args: ['--token', 'fake-key-1']}, 0o600],
  ['mcp_servers.a', {command: 'serve', args: ['q8Zr41xKp0vB77wNq8Zr41xKp0']}, 0o600],
  ['mcp_servers.a', {url: 'http://a.test', headers: {'X-Pass': 'fake-key-1'}}, 0o600],
  ['model.api_key', '${MY_KEY}', 0o644],
  ['model.default', 'qwen/qwen3-coder-30b-a3b-instruct', 0o644],
])('saving %s as %j leaves config.yaml with the mode %i', async (key, value, mode) => {
  const box = readableHome();
  await box.open().set(key, value);
  expect(modeOf(box.configPath)).toBe(mode);
});

test.each([
  [['mcp', 'add', 'a', '--url', 'http://127.0.0.1:9/', '--header', 'Authorization: Bearer fake-1', '--no-test']],
  [['config', 'edit']],
])('hermes %j makes the file private', async (args) => {
  const box = readableHome();
  await box.json(args, {env: {EDITOR: 'echo "model: {api_key: fake-1}" >>'}});
  expect(modeOf(box.configPath)).toBe(0o600);
});
