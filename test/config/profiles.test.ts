import {mkdirSync, readdirSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import Database from 'better-sqlite3';
import {expect, test} from 'vitest';
import {locateProfile} from '../../src/config/location.ts';
import {createProfile, findRemovableProfile} from '../../src/config/profiles.ts';
import {BIN, modelServer, sandbox} from '../support/sandbox.ts';
import {homeWith} from './support.ts';

function withProfiles(files) {
  const box = homeWith(files);
  for (const name of ['a', 'b']) mkdirSync(join(box.home, 'profiles', name), {recursive: true});
  return {...box, at: (path) => join(box.home, path)};
}

test('the flag outranks HERMES_HOME, which outranks the active profile', () => {
  const box = withProfiles();
  const pick = (name, HERMES_HOME) => locateProfile({name, env: {HOME: box.folder, HERMES_HOME}});
  expect(pick()).toEqual({name: 'default', root: box.home, home: box.home});
  box.write(box.at('active_profile'), '\ufeffA\r\n');
  expect(pick(undefined, '~/.hermes').name).toBe('a');
  expect(pick(undefined, box.at('profiles/b/'))).toEqual({name: 'b', root: box.home, home: box.at('profiles/b')});
  expect(pick('Default', box.at('profiles/b')).home).toBe(box.home);
  for (const name of ['c', '..', '']) {
    expect(() => pick(name)).toThrow(expect.objectContaining({suggestion: expect.stringContaining('default, a, b')}));
  }
});

test('a profile is created, used, renamed and deleted', async () => {
  const box = homeWith({config: 'model: m\n', dotenv: 'A=1\n'});
  await box.json(['profile', 'create', 'Work', '--clone']);
  await box.json(['profile', 'use', 'work']);
  await box.json(['profile', 'rename', 'work', 'client']);
  expect(await box.json(['profile', 'show'])).toMatchObject({name: 'client', active: true, model: 'm'});
  expect(box.open().env('A')).toBe('1');

  expect((await box.run(['profile', 'delete', 'client'])).code).toBe(2);
  expect(await box.json(['profile', 'delete', 'client', '-y'])).toEqual({name: 'client', deleted: true});
  expect((await box.json(['profile', 'list'])).profiles).toMatchObject([{name: 'default', active: true}]);
});

test('names that are unsafe, reserved or taken are refused', async () => {
  const {home} = withProfiles();
  for (const name of ['../x', 'a b', '-a', 'x'.repeat(65), 'sudo', 'default']) {
    await expect(createProfile(home, name)).rejects.toThrow('cannot be named');
  }
  await expect(createProfile(home, 'A')).rejects.toThrow('exists already');
  expect(() => findRemovableProfile(home, 'default')).toThrow('cannot be renamed or deleted');
});

test('a full clone is independent, and has the last writes of a database in use', async () => {
  const box = withProfiles();
  symlinkSync(box.write('dotfiles.yaml', 'a: 1\n'), box.configPath);
  box.write(box.at('memories/MEMORY.md'), 'kept');
  const database = new Database(box.at('sessions.db'));
  database.exec("PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 'recent' AS v");

  const {home} = await box.json(['profile', 'create', 'c', '--clone-all']);
  database.close();
  await box.open({}, {name: 'c'}).set('a', 2);

  expect(readdirSync(home).sort()).toEqual(['config.yaml', 'memories', 'sessions.db']);
  expect(box.read(box.configPath)).toBe('a: 1\n');
  const copy = new Database(join(home, 'sessions.db'));
  expect(copy.prepare('SELECT v FROM t').get()).toEqual({v: 'recent'});
  copy.close();
});

test('a deleted active profile is an error that can be corrected', async () => {
  const box = homeWith();
  box.write(join(box.home, 'active_profile'), 'gone\n');
  const get = ['config', 'get', 'terminal.timeout'];
  expect(await box.run(get)).toMatchObject({code: 2, stderr: expect.stringContaining('profile use default')});
  await box.json(['-p', 'default', ...get]);
  await box.json(['profile', 'use', 'default']);
  expect(box.open().name).toBe('default');
});

/** A plain oclif plugin that prints its environment, or starts Hermes again with the words of NESTED. */
function linkProbe(box, homes) {
  const oclif = {commands: './commands'};
  box.write(
    'probe/package.json',
    JSON.stringify({name: 'probe', version: '1.0.0', type: 'commonjs', files: [], oclif}),
  );
  box.write(
    'probe/commands/probe.js',
    `exports.default = class {
      static run() {
        const {NESTED, ...env} = process.env;
        if (!NESTED) return console.log(JSON.stringify(env));
        const args = [process.argv[1], ...NESTED.split(' ')];
        require('node:child_process').execFileSync(process.execPath, args, {env, stdio: 'inherit'});
      }
    }`,
  );
  const plugins = [{type: 'link', name: 'probe', root: join(box.work, 'probe')}];
  for (const home of homes) box.write(join(home, 'node-plugins/package.json'), JSON.stringify({oclif: {plugins}}));
}

test("a plugin's command sees its profile's settings, and another profile inherits none", async () => {
  const box = withProfiles({config: 'terminal: {env_type: docker, docker_image: debian}', dotenv: 'A_KEY=fake-a'});
  box.write(box.at('active_profile'), 'a');
  linkProbe(box, [box.home, box.at('profiles/b')]);
  const probe = async (NESTED) => JSON.parse((await box.run(['-p', 'default', 'probe'], {env: {NESTED}})).stdout);
  const [parent, child, other] = await Promise.all(['', 'probe', '-p b probe'].map(probe));

  const own = {HERMES_HOME: box.home, TERMINAL_ENV: 'docker', TERMINAL_DOCKER_IMAGE: 'debian'};
  expect([parent, child]).toMatchObject([own, own]);
  expect(JSON.stringify(parent)).not.toContain('fake-a');
  expect(other).toMatchObject({HERMES_HOME: box.at('profiles/b'), TERMINAL_ENV: 'local'});
  expect(JSON.stringify(other)).not.toMatch(/docker|debian|fake-a/);

  box.write(box.configPath, 'x: [1');
  expect(await box.run(['-p', 'default', 'probe'])).toMatchObject({code: 2, stdout: ''});
});

test("a Hermes that the agent starts for another profile has none of this profile's keys", async () => {
  const box = sandbox();
  const nested = `"${process.execPath}" "${BIN}" -p b -z hi`;
  const server = await modelServer([{calls: [{name: 'terminal', args: {command: nested}}]}, 'done']);
  for (const name of ['a', 'b'])
    box.write(join(box.home, 'profiles', name, 'config.yaml'), 'model: {default: m, provider: openrouter}');
  box.write(join(box.home, 'profiles', 'a', '.env'), 'OPENROUTER_API_KEY=fake-a');

  await box.run(['-p', 'a', '-z', 'go', '--yolo'], {env: {OPENROUTER_BASE_URL: server.url}});

  expect(server.requests.map(({headers}) => headers.authorization)).toEqual(['Bearer fake-a', 'Bearer fake-a']);
  expect(server.requests[1].toolResults[0]).toMatch(/OPENROUTER_API_KEY.*exit code 2/s);
});

test('a broken config stops a run with its place, before any model call', async () => {
  const box = sandbox();
  const server = await box.model(['ok']);
  const config = join(box.home, 'config.yaml');
  box.write(config, `${box.read(config)}x: [1`);
  expect(await box.run(['-z', 'hi'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/config.yaml, line \d+, column \d+/),
  });
  expect(server.requests).toEqual([]);
});
