import {readdirSync} from 'node:fs';
import {join} from 'node:path';
import {setTimeout as pause} from 'node:timers/promises';
import {expect, test} from 'vitest';
import {openStore, withSqlite} from '../sessions/support.ts';
import {sandbox} from '../support/sandbox.ts';
import {calls, reply, result, stateDatabase, user} from './state.ts';

test('a session of Hermes Agent points to migrate, and can be resumed after it', async () => {
  const box = sandbox();
  const server = await box.model(['Still here'], {format: 'anthropic', config: {model: {context_length: 8192}}});
  const rows = [user('Count'), calls(['a.1', 'execute_code', '{}'], ['b', 'todo', '{}']), result('a.1', '42')];
  stateDatabase(box.home).session('20260525_164106_a004ab', rows, {title: 'Counting', input_tokens: 900_000});
  const resume = () => box.run(['-r', 'counting', '-z', 'And now?']);

  expect(await resume()).toMatchObject({code: 2, stderr: expect.stringContaining('Run `hermes migrate`')});
  expect((await box.run(['migrate'])).stdout).toBe(`Imported 1 session from ${join(box.home, 'state.db')}.\n`);
  expect(await resume()).toMatchObject({code: 0, stdout: 'Still here\n'});
  expect(server.requests.map(({toolResults}) => toolResults)).toEqual([['42', expect.stringContaining('interrupted')]]);
  expect(await (await openStore(box.home)).migrationHint()).toBeUndefined();
});

test('unsupported settings, values and plugins are listed, without secrets', async () => {
  const box = sandbox();
  box.configure({
    _config_version: 33,
    terminal: {backend: 'modal', timeout: 60, container_cpu: 1, container_memory: 9999},
    fallback_providers: [
      {provider: 'groq', model: 'a'},
      {provider: 'nous', model: 'b'},
    ],
    dashboard: {basic_auth: {password: 'fake-password'}},
  });
  box.write(join(box.home, 'plugins/weather/plugin.yaml'), 'name: weather');
  box.write(join(box.home, 'plugins/weather/__init__.py'), '');
  box.write(join(box.home, 'hooks/boot/HOOK.yaml'), 'name: boot');
  box.write(join(box.home, 'profiles/work/state.db'), '');

  const report = await box.json(['migrate', '--dry-run']);
  expect(report).toMatchObject({
    dry_run: true,
    sessions: null,
    unsupported_settings: [
      {key: 'terminal.backend', changed: true, problem: expect.stringContaining('modal')},
      {key: 'fallback_providers.1.provider', changed: true, problem: expect.stringContaining('nous')},
      {key: 'terminal.container_cpu', changed: false, problem: null},
      {key: 'terminal.container_memory', changed: true, problem: null},
      {key: 'dashboard.basic_auth.password', changed: true, problem: null},
    ],
    unsupported_plugins: [{name: 'weather'}, {name: 'boot'}],
    other_profiles: ['work'],
  });
  const {stdout} = await box.run(['migrate']);
  expect(stdout).toMatch(/modal.*container_memory.*ignores 1 setting.*weather.*hermes -p work migrate/s);
  expect(stdout + JSON.stringify(report)).not.toContain('fake-password');
});

test('an import that is killed leaves whole sessions, and the next one finishes it', async () => {
  const box = sandbox();
  const state = stateDatabase(box.home);
  const total = 1200;
  state.sqlite.transaction(() => {
    for (let index = 0; index < total; index++) state.session(`s${index}`, [user('Ask'), reply('Answer')]);
  })();
  const store = await openStore(box.home);
  const {child, done} = box.start(['migrate']);
  while (child.exitCode === null && (await store.list({limit: 1})).length === 0) await pause(2);
  child.kill('SIGKILL');
  await done;
  const early = (await store.list()).length;
  expect(readdirSync(box.env.TMPDIR).filter((name) => name.startsWith('hermes-copy-'))).toEqual([]);

  expect((await box.json(['migrate'])).sessions).toMatchObject({imported: total - early, unchanged: early});
  const countMessages = (db) => db.prepare("select count(*) from entries where kind = 'message'").pluck().get();
  expect(withSqlite(store.path, countMessages)).toBe(2 * total);
});

test("config check takes no key of Hermes Agent's for a slip", async () => {
  const box = sandbox();
  box.configure({tts: {mistral: {model: 'my-own'}}, terminal: {timeuot: 5}});
  expect((await box.json(['config', 'check'])).warnings).toEqual([
    expect.stringContaining('terminal.timeuot'),
    expect.stringContaining('No model is configured'),
  ]);
});

test.each([
  ['edge', []],
  ['gemini', ['tts.provider']],
])('the speech provider %s needs a change to %j', async (provider, keys) => {
  const box = sandbox();
  box.configure({tts: {provider}});
  expect((await box.json(['migrate'])).unsupported_settings.map(({key}) => key)).toEqual(keys);
});
