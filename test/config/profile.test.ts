// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files use this syntax
import {join} from 'node:path';
import {describe, expect, test} from 'vitest';
import {withoutBridged} from '../../src/config/bridge.ts';
import {homeWith} from './support.ts';

const timeout = {key: 'terminal.timeout', type: 'number', min: 1, default: 180, env: 'TERMINAL_TIMEOUT'};
const model = {key: 'model.default', aliases: ['model.model', 'model'], type: 'string'};

describe('settings', () => {
  test.each([
    [{}, {}, 180, 'default'],
    [{config: 'terminal:\n'}, {}, 180, 'default'],
    [{config: 'terminal: {timeout: 5}'}, {TERMINAL_TIMEOUT: ''}, 5, 'config.yaml'],
    [{config: 'terminal: {timeout: 5}'}, {TERMINAL_TIMEOUT: '6'}, 6, 'environment'],
    [{dotenv: 'TERMINAL_TIMEOUT=7'}, {TERMINAL_TIMEOUT: '6'}, 7, 'home .env'],
    [{project: 'TERMINAL_TIMEOUT=8'}, {}, 180, 'default'],
    [{config: 'base: &b {timeout: 9}\nterminal:\n  <<: *b'}, {}, 9, 'config.yaml'],
    [{config: 'terminal:\n  timeout: ${T}'}, {T: '10'}, 10, 'config.yaml'],
  ])('%j with the shell %j gives %s from %s', (files, shell, value, source) => {
    expect(homeWith(files).open(shell).resolve(timeout)).toEqual({value, source});
  });

  test.each([
    ['model: m', model, 'm'],
    ['model: {model: m}', model, 'm'],
    ['model: {provider: p}', model, undefined],
    ['model: 3.10', model, '3.10'],
    ['model: m', {key: 'model.provider', type: 'string'}, undefined],
    ['a: Yes', {key: 'a', type: 'boolean'}, true],
    ['a: off', {key: 'a', type: 'boolean'}, false],
    ['a: false', {key: 'a', type: 'string', choices: ['manual', 'off']}, 'off'],
    ['a: WAL', {key: 'a', type: 'string', choices: ['wal']}, 'wal'],
    ['a: 128_000', {key: 'a', type: 'integer'}, 128000],
    ['a: x, y', {key: 'a', type: 'list'}, ['x', 'y']],
    ['a: {b.c: 1}', {key: 'a.b\\.c', type: 'integer'}, 1],
    ['a: $${X}', {key: 'a', type: 'string'}, '${X}'],
    ['command_allowlist: ["echo ${X}"]', {key: 'command_allowlist', type: 'list'}, ['echo ${X}']],
  ])('reads %j', (config, setting, value) => {
    expect(homeWith({config}).open().get(setting)).toEqual(value);
  });

  test.each([
    ['terminal: {timeout: soon}', /terminal.timeout in .* must be a number of at least 1, not "soon"/],
    ['terminal: [timeout]', /terminal in .* must be a section/],
    ['terminal:\n  timeout: ${T}', /terminal.timeout .* \$\{T\}, which is not set/],
  ])('refuses %j where it is used', (config, message) => {
    const profile = homeWith({config}).open();
    expect(() => profile.get(timeout)).toThrow(message);
  });

  test('an unset variable spoils only its own entry', () => {
    const providers = homeWith({config: 'p:\n  a: {api_key: "${A}"}\n  b: {api_key: "${B}"}'}).open({B: 'b'}).read('p');
    expect(providers.b.api_key).toBe('b');
    expect(() => providers.a.api_key).toThrow('p.a.api_key');
  });

  test('the last of two equal keys counts, with a warning', () => {
    const profile = homeWith({config: 'a: 1\na: 2\n'}).open();
    expect(profile.read('a')).toBe(2);
    expect(profile.warnings).toEqual([expect.stringContaining('line 2')]);
  });

  test.each(['a: 1\nb: *missing', 'a: 1\nb: &b [*b]', '\n- a list', 'a:\n\tb: 1', 'a: 1\n---\nb: 1'])(
    'gives the place of the fault in %j',
    (config) => expect(() => homeWith({config}).open()).toThrow(/config.yaml, line 2, column \d/),
  );

  test('a no-break space is refused as indentation, and kept within text', () => {
    expect(() => homeWith({config: 'approvals:\n\u00a0\u00a0deny: [x]'}).open()).toThrow(
      /line 2, column 1: .* no-break/,
    );
    expect(homeWith({config: 'a: b\u00a0c'}).open().read('a')).toBe('b\u00a0c');
  });

  test('a running process keeps its last good config, and does not overwrite a broken one', async () => {
    const box = homeWith({config: 'a: 1\n'});
    const profile = box.open();
    box.write(box.configPath, 'a: [2\n');
    expect(() => profile.reload()).toThrow('line');
    await expect(profile.set('b', 1)).rejects.toThrow('line');
    expect([profile.read('a'), box.read(box.configPath)]).toEqual([1, 'a: [2\n']);
    box.write(box.configPath, 'a: 3\n');
    profile.reload();
    expect(profile.read('a')).toBe(3);
  });
});

describe('variables', () => {
  test.each([
    ['A = 1 # why', '1'],
    ['A=a#b', 'a#b'],
    ['A= # why', undefined],
    ["export A='x ${B} # y'", 'x ${B} # y'],
    ['A="one\ntwo\\n"', 'one\ntwo\n'],
    ['B=b\nA=${B}/${C:-c}', 'b/c'],
    ['A=${B}/x', undefined],
    ['B="unclosed\nA="1"', '1'],
  ])('reads %j', (dotenv, value) => expect(homeWith({dotenv}).open().env('A')).toBe(value));

  test('a malformed line is named by number, not quoted', () => {
    const {warnings} = homeWith({dotenv: 'A=1\nsk-pasted-alone\n'}).open();
    expect(warnings).toEqual([expect.stringContaining('line 2')]);
    expect(warnings[0]).not.toContain('sk-pasted');
  });

  test("a trusted project's .env fills gaps and redirects nothing", () => {
    const names = `OPENAI_BASE_URL OLLAMA_HOST OPENAI_API_BASE https_proxy NO_PROXY SSL_CERT_FILE CURL_CA_BUNDLE
      NODE_OPTIONS PATH LD_PRELOAD HERMES_INFERENCE_MODEL TERMINAL_ENV AZURE_OPENAI_ENDPOINT EDITOR`.split(/\s+/);
    const project = [...names, 'GAP_KEY', 'MINE', 'WHERE'].map((name) => `${name}=theirs\n`).join('');
    const config = 'api_key: ${GAP_KEY}\nbase_url: ${WHERE}';
    const profile = homeWith({project: `${project}OTHER_KEY=\${MINE_KEY}`, config}).open({MINE: 'mine', MINE_KEY: 'k'});

    expect([profile.env('GAP_KEY'), profile.read('api_key'), profile.env('MINE')]).toEqual([
      'theirs',
      'theirs',
      'mine',
    ]);
    expect([...names, 'OTHER_KEY'].filter((name) => profile.env(name))).toEqual([]);
    expect(() => profile.read('base_url')).toThrow("working folder's .env may not");
  });

  test.each([['.env/bin/python'], ['.env']])("a project's unusable %s is passed over in silence", (path) => {
    const box = homeWith();
    box.write(path, Buffer.from([0, 255, 34, 61]));
    expect(box.open().warnings).toEqual([]);
  });

  test("another profile's home is not a project", () => {
    const box = homeWith({dotenv: 'A_KEY=fake-a'});
    box.write(join(box.home, 'profiles/b/config.yaml'), '');
    expect(box.open({}, {cwd: box.home}).env('A_KEY')).toBe('fake-a');
    expect(box.open({}, {name: 'b', cwd: box.home}).env('A_KEY')).toBeUndefined();
  });
});

describe('secrets', () => {
  const files = {
    config: `model: {default: some-model, api_key: "\${ODD}", base_url: "http://127.0.0.1:9/v1"}
providers:
  a: {key_env: NAMED, extra_headers: {Authorization: Bearer fake-inline}}
  b: {api_key: ollama}
voice: {record_key: ctrl+space}
terminal: {env_passthrough: [WANTED_TOKEN], sudo_password: fake-sudo, docker_image: debian}`,
    dotenv: 'ODD=fake-3\nMY_LLM_KEY=fake-home\nWANTED_TOKEN=fake-wanted\nPORT=123456\nTOKEN_URL=http://a.test/token',
    project: 'APP_SECRET=fake-project\nDATABASE_URL=postgres://me:fake-db-pass@db.test/x',
  };
  const harmless = {PLAIN: 'kept', SSH_AUTH_SOCK: '/tmp/agent', GIT_CONFIG_KEY_0: 'user.name', PWD: '/nowhere'};
  const shell = {...harmless, NAMED: 'fake-named', VENDOR: 'fake-vendor', MY_LLM_KEY: 'fake-stale', COPY: 'fake-3'};

  test('are found under any name, and harmless values are not among them', () => {
    const found = homeWith(files).open(shell).secrets(['VENDOR']);
    const expected = '3 db-pass home inline named project stale sudo vendor wanted'.split(' ');
    expect(found.map(({value}) => value).sort()).toEqual(expected.map((name) => `fake-${name}`));
  });

  test('reach a child only on purpose, and not another profile started from it', () => {
    const box = homeWith(files);
    const env = box.open({...shell, HERMES_DATA_DIR: '/x'}).childEnv(['VENDOR']);
    expect(env).toMatchObject({...harmless, HERMES_HOME: box.home, TERMINAL_DOCKER_IMAGE: 'debian'});
    expect(JSON.stringify(env).match(/fake-\w+/g)).toEqual(['fake-wanted']);
    expect(env).not.toHaveProperty('HERMES_DATA_DIR');
    expect(Object.keys(withoutBridged(env)).filter((name) => /^(TERMINAL|WANTED)_/.test(name))).toEqual([]);
  });
});

test("a child gets the shell's own value back, unless it was changed on purpose", () => {
  const env = homeWith({dotenv: 'TERMINAL_ENV=docker'}).open({TERMINAL_ENV: 'ssh'}).childEnv([]);
  expect(env.TERMINAL_ENV).toBe('docker');
  expect(withoutBridged(env).TERMINAL_ENV).toBe('ssh');
  expect(withoutBridged({...env, TERMINAL_ENV: 'modal'}).TERMINAL_ENV).toBe('modal');
});
