import {generateKeyPairSync} from 'node:crypto';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {createMasker} from '../../src/tools/masking.ts';
import {KEY, TOKEN, workbench} from './workbench.ts';

const mask = createMasker([{name: 'MY_KEY', value: KEY}]);
const pem = (type, options = {}) =>
  generateKeyPairSync(type, options).privateKey.export({type: 'pkcs8', format: 'pem'});
const RSA = pem('rsa', {modulusLength: 2048});
const bodyOf = (key) => key.trim().split('\n').slice(1, -1);

test('a known secret is hidden as it is, in a URL, in JSON and in base64', () => {
  const value = 'p@ss/w"rd+$&-1234567890';
  const hide = createMasker([{name: 'PASS', value}]);
  expect(hide(`a ${value} ${encodeURIComponent(value)} ${JSON.stringify(value)}`)).toBe(
    'a [hidden-secret:PASS] [hidden-secret:PASS] "[hidden-secret:PASS]"',
  );
  for (const user of ['', 'a', 'me:x', 'me']) expect(hide(btoa(`${user}${value}\n`))).toContain('[hidden-secret:PASS]');
});

test('a secret that holds another is hidden whole, and one of several lines keeps them', () => {
  const hide = createMasker([
    {name: 'SHORT', value: 'fake-key-1'},
    {name: 'LONG', value: 'fake-key-1-and-more'},
    {name: 'LINES', value: 'first-line-1\nsecond-line-2'},
  ]);
  expect(hide('fake-key-1-and-more')).toBe('[hidden-secret:LONG]');
  expect(hide('first-line-1\r\nsecond-line-2')).toBe('[hidden-secret:LINES]\r\n[hidden-secret:LINES]');
});

test.each(['', 'x', 'none', 'ollama', 'EMPTY', 'lm-studio', 'not-needed', 'sk-no-key-required', 'postgres', '8080'])(
  'the placeholder %j is left alone',
  (value) => expect(createMasker([{name: 'KEY', value}])(`use ${value} here`)).toBe(`use ${value} here`),
);

test.each([
  ['ghp_', 36],
  ['github_pat_', 60],
  ['sk-', 48],
  ['sk-ant-api03-', 80],
  ['sk-or-v1-', 64],
  ['xoxb-1234-', 24],
  ['AKIA', 16],
  ['AIza', 35],
  ['hf_', 34],
  ['eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.', 43],
])('a token that starts with %s is hidden', (prefix, length) => {
  const token = prefix + 'A1B2'.repeat(20).slice(0, length);
  expect(mask(`T=${token} "a\\n${token}"`)).toBe('T=[hidden-secret:token] "a\\n[hidden-secret:token]"');
});

test.each([
  'const apiKey = process.env.OPENAI_API_KEY; password = getPassword(user)',
  'class="sk-folding-cube-with-a-very-long-name" task-0123456789abcdef0123456789abcdef01',
  'commit 0123456789abcdef0123456789abcdef01234567 npm_config_registry hf_hub_download',
  `export GITHUB_TOKEN=ghp_${'x'.repeat(36)}`,
  "if (text.startsWith('-----BEGIN PRIVATE KEY-----')) return parsePrivateKeyFromPemEncodedText(text)",
  `-----BEGIN CERTIFICATE-----\n${'MIIB'.repeat(16)}\n-----END CERTIFICATE-----`,
])('ordinary text is unchanged: %s', (text) => expect(mask(text)).toBe(text));

test.each([
  ['plain', (key) => key],
  ['with CRLF', (key) => key.replaceAll('\n', '\r\n')],
  ['in JSON', (key) => JSON.stringify({key})],
  ['numbered', (key) => key.replace(/^/gm, '  1234\t')],
  ['cut short', (key) => key.split('\n').slice(0, 2).join('\n')],
])('a private key is hidden when %s, and the lines stay', (_, shape) => {
  for (const key of [RSA, pem('ed25519'), pem('ec', {namedCurve: 'P-256'})]) {
    const text = `${shape(key)}\nafter`;
    const masked = mask(text);
    for (const line of bodyOf(key)) expect(masked).not.toContain(line);
    expect(masked.replace(/[^\n]/g, '')).toBe(text.replace(/[^\n]/g, ''));
    expect(masked).toMatch(/\nafter$/);
    expect(mask(masked)).toBe(masked);
  }
});

test('masking twice changes nothing more, and no line moves', () => {
  const piece = fc.oneof(fc.string(), fc.constantFrom(KEY, TOKEN, RSA, '\n', ' '));
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const text = pieces.join(' ');
      const masked = mask(text);
      expect(masked).not.toContain(KEY);
      expect(masked).not.toContain(TOKEN);
      expect(masked.split('\n').length).toBe(text.split('\n').length);
      expect(mask(masked)).toBe(masked);
    }),
    {seed: 1},
  );
});

test.each(['eyJ-', 'sk-', 'a', '1', '-----BEGIN PRIVATE KEY-----'])('megabytes of %s pass through', (unit) => {
  const text = unit.repeat(4e6 / unit.length);
  expect(mask(text) === text).toBe(true);
});

test('a page that starts inside a private key shows none of it', async () => {
  const bench = workbench();
  bench.write('key.pem', RSA);
  expect(await bench.text('read_file', {path: 'key.pem', offset: 10, limit: 1})).toMatch(
    /^10\|\[hidden-secret:private-key\]\n/,
  );
});

test('no cut of a long line or a long output shows a part of a secret', async () => {
  const bench = workbench({outputLimit: 4000});
  const parts = /fake-|Qz7|Wv41|Jx93|Tm58/;
  for (const shift of [0, 7, 14, 21]) {
    bench.write('keys.txt', ' '.repeat(shift) + `${KEY} `.repeat(100_000));
    const printed = await bench.text('terminal', {command: 'cat keys.txt'});
    const results = [
      printed,
      bench.read(/ is in (.+)\]/.exec(printed)[1]),
      await bench.text('read_file', {path: 'keys.txt'}),
      await bench.text('search_files', {pattern: 'Wv41'}),
      await bench.text('patch', {path: 'keys.txt', old_string: 'hidden-secret', new_string: 'b'}).catch(String),
    ];
    for (const result of results) expect([result.includes('MY_KEY]'), parts.test(result)]).toEqual([true, false]);
  }
});

test('a masked file cannot be written back, and patching another line keeps its token', async () => {
  const bench = workbench();
  bench.write('app.env', `TOKEN=${TOKEN}\nPORT=1\n`);
  const seen = (await bench.text('read_file', {path: 'app.env'})).replace(/^\d+\|/gm, '');
  expect(seen).toBe('TOKEN=[hidden-secret:token]\nPORT=1');
  const edited = seen.replace('PORT=1', 'PORT=2');
  for (const [name, args] of [
    ['write_file', {path: 'app.env', content: edited}],
    ['patch', {path: 'app.env', old_string: seen, new_string: edited}],
    ['patch', {path: 'app.env', old_string: 'PORT=1', new_string: edited}],
  ]) {
    await expect(bench.call(name, args)).rejects.toThrow('mask');
  }
  const {display} = await bench.call('patch', {path: 'app.env', old_string: 'PORT=1', new_string: 'PORT=2'});
  expect(bench.read('app.env')).toBe(`TOKEN=${TOKEN}\nPORT=2\n`);
  expect(display.diff).toContain(' TOKEN=[hidden-secret:token]\n-PORT=1\n+PORT=2');
});

test('a file that speaks of masks can still be edited', async () => {
  const bench = workbench();
  bench.write('notes.md', 'Keys show as [hidden-secret:NAME].');
  await bench.call('read_file', {path: 'notes.md'});
  await bench.call('write_file', {path: 'notes.md', content: 'A key shows as [hidden-secret:NAME].'});
  expect(bench.read('notes.md')).toMatch(/^A key/);
});
