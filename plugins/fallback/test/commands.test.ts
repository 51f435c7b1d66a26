import {join} from 'node:path';
import {expect, test} from 'vitest';
import {modelServer, sandbox} from '../../../test/support/sandbox.ts';
import {openTerminal} from '../../../test/support/terminal.ts';

const names = ({fallbacks}) => fallbacks.map(({name}) => name);

test('the list is edited in place, starting from a lone fallback_model', async () => {
  const box = sandbox();
  const path = join(box.home, 'config.yaml');
  box.write(path, `# Mine\nfallback_model: {provider: groq, model: old, api_key: "\${GROQ_SPARE}"}\n`);
  box.write(join(box.home, '.env'), 'GROQ_SPARE=fake-spare\n');
  const added = await box.run(['fallback', 'add', 'openrouter/vendor/big']);
  expect(added).toMatchObject({code: 0, stderr: expect.stringContaining('OPENROUTER_API_KEY is not set')});
  expect(names(await box.json(['fallback', 'move', 'vendor/big', '1']))).toEqual(['openrouter/vendor/big', 'groq/old']);
  expect(box.read(path)).toMatch(/# Mine.*\$\{GROQ_SPARE\}/s);
  expect(names(await box.json(['fallback', 'remove', '2']))).toEqual(['openrouter/vendor/big']);
  expect((await box.run(['fallback', 'clear'])).code).toBe(2);
  expect(names(await box.json(['fallback', 'clear', '--yes']))).toEqual([]);
});

test.each([
  [['add', 'nobody/x'], 'does not start with the name of a provider'],
  [['add', 'custom/x', '--base-url', 'ftp://x'], 'not an http'],
  [['add', 'groq/x', '--key-env', 'sk-pasted-key'], 'not the key itself'],
  [['add'], 'no terminal'],
  [['remove', '7'], 'no fallback "7"'],
])('fallback %j is refused', async (args, message) => {
  const box = sandbox();
  expect(await box.run(['fallback', ...args])).toMatchObject({code: 2, stderr: expect.stringContaining(message)});
  expect(box.exists(join(box.home, 'config.yaml'))).toBe(false);
});

test('a one-shot moves to an added fallback, the next process starts there, and test tells them apart', async () => {
  const box = sandbox();
  const main = await box.model([{text: ['Half', ' done'], stopAfter: 1, ending: 'drop'}, {status: 401}]);
  const spare = await modelServer(() => 'Whole answer.');
  box.write(join(box.home, '.env'), 'SPARE_KEY=fake-spare\n');
  await box.json(['fallback', 'add', 'anthropic/spare', '--base-url', spare.url, '--key-env', 'SPARE_KEY']);

  expect(await box.run(['-z', 'hi'])).toMatchObject({
    code: 0,
    stdout: 'Whole answer.\n',
    stderr: expect.stringContaining('Switching to'),
  });
  expect((await box.run(['-z', 'hi'])).stderr).toMatch(/Using anthropic@.*spare, because/);
  expect(main.requests).toHaveLength(1);
  expect((await box.json(['fallback'])).cooldowns).toMatchObject([{name: 'custom/test-model', code: 'broken_stream'}]);

  const tested = await box.run(['fallback', 'test', '--json']);
  expect(tested.code).toBe(1);
  expect(JSON.parse(tested.stdout).results).toMatchObject([{ok: false, error: {code: 'authentication'}}, {ok: true}]);
});

test('a fallback is picked and removed in a terminal', async () => {
  const box = sandbox();
  await box.model(() => ({status: 200, body: {data: [{id: 'small'}, {id: 'large'}]}}));
  const adding = openTerminal(box, ['fallback', 'add']);
  await adding.waitFor(/large\s+small/);
  adding.type('sma');
  await adding.waitFor(/❯ small/);
  adding.type('\r');
  expect(await adding.exited).toBe(0);

  const removing = openTerminal(box, ['fallback', 'remove']);
  await removing.waitFor(/1\. custom\/small/);
  removing.type('\r');
  await removing.waitFor(/There are no fallbacks/);
});

test('the bare command has the common flags in its help', async () => {
  expect((await sandbox().run(['fallback', '--help'])).stdout).toMatch(/--profile[\s\S]*--json|--json[\s\S]*--profile/);
});

test('a fallback_model that the list outranks is kept, and does not come back into use', async () => {
  const box = sandbox();
  box.configure({fallback_model: 'groq/spare', fallback_providers: ['groq/a', 'groq/b']});
  expect(names(await box.json(['fallback', 'remove', '1']))).toEqual(['groq/b']);
  expect(box.read(join(box.home, 'config.yaml'))).toContain('groq/spare');
  expect(names(await box.json(['fallback', 'remove', '1']))).toEqual([]);
});
