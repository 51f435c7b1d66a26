import {join} from 'node:path';
import {expect, test} from 'vitest';
import {startRuntime} from '../support/runtime.ts';
import {sandbox} from '../support/sandbox.ts';

const SECRET = 'fake-Db7-pass41';
const FILE = `DB_PASSWORD=${SECRET}\nDB_NAME=shop\n`;
const MASKED = /DB_PASSWORD=\[hidden-secret:DB_PASSWORD\]/;
const shell = (command) => ({name: 'terminal', args: {command}});
const read = (path) => ({name: 'read_file', args: {path}});

/** Makes the calls in turn, and gives what the model got for the last one. */
async function lastResult(box, calls, options = {}) {
  const server = await box.model([...calls.map((call) => ({calls: [call]})), 'Done']);
  const {session} = await startRuntime(box);
  await (await session({permissions: 'yolo', ...options})).submit('Go');
  expect(server.requests.at(-1).raw).not.toContain(SECRET);
  return server.requests.at(-1).toolResults.at(-1);
}

test.each([
  ['api/.env', [read('api/.env')]],
  ['.env.local', [read('.env.local')]],
  ['.env.production', [shell('cat .env*')]],
  ['deploy/prod.env', [shell('cat deploy/*')]],
  ['a/b/c/d/e/.envrc', [shell('grep -rh DB_ .')]],
  ['node_modules/app/.env', [read('node_modules/app/.env')]],
  ['../other folder/.env', [shell('cat "../other folder/.env"')]],
  ['../other/api/.env', [shell('cd ../other'), shell('cat */.env')]],
  ['api/.env', [shell('mv api/.env old.txt'), read('old.txt')]],
  ['vault.txt', [shell('cp vault.txt .env.local && cat .env.local')]],
])('a password in %s is masked after %j', async (path, calls) => {
  const box = sandbox();
  box.write(path, FILE);
  const result = await lastResult(box, calls);
  expect(result).toMatch(MASKED);
  expect(result).toContain('DB_NAME=shop');
});

test("masks come from the session's folder and its repository, wherever Hermes was started", async () => {
  const box = sandbox();
  box.write('../repo/.git/HEAD', '');
  box.write('../repo/worker/.env', FILE);
  box.write('../repo/app/log', `connecting with ${SECRET}`);
  const result = await lastResult(box, [read('log')], {cwd: join(box.folder, 'repo/app')});
  expect(result).toContain('connecting with [hidden-secret:DB_PASSWORD]');
});

test('a large project is searched in full once a tool is called', async () => {
  const box = sandbox();
  for (let index = 0; index < 150; index++) box.write(`p${index}/config/keep`, '');
  box.write('p99/config/.env', FILE);
  box.write('log', SECRET);
  expect(await lastResult(box, [read('log')])).toContain('[hidden-secret:DB_PASSWORD]');
});

test('piped text is masked with the secrets of the folder that --in names', async () => {
  const box = sandbox();
  const server = await box.model(['ok']);
  box.write('../job/api/.env', FILE);
  expect(await box.run(['--in', '../job', '-z', 'Check'], {input: FILE})).toMatchObject({code: 0});
  expect(server.requests[0].raw).toContain('DB_PASSWORD=[hidden-secret:DB_PASSWORD');
  expect(server.requests[0].raw).not.toContain(SECRET);
});

test("a job's script is masked with the secrets of the job's folder, wherever the job is run from", async () => {
  const box = sandbox();
  box.write('../job/api/.env', FILE);
  await box.json([
    'cron',
    'create',
    '1h',
    '--name',
    'job',
    '--no-agent',
    '--script',
    'cat */.env',
    '--workdir',
    '../job',
  ]);
  const {stdout} = await box.run(['cron', 'run', 'job']);
  expect(stdout).toMatch(MASKED);
  expect(stdout).toContain('DB_NAME=shop');
});

test.each([
  ['.env', 'PARTITION_KEY', 'customer_id', false],
  ['.env', 'SORT_KEY', 'createdAt', false],
  ['api/.env', 'CACHE_KEY', 'shop:orders:v2', false],
  ['.env', 'PASSWORD_FIELD', 'user_password', false],
  ['.env', 'SESSION_COOKIE', 'session_id', false],
  ['.env.example', 'JWT_SECRET', 'put-a-secret-here', false],
  ['.envrc', 'API_TOKEN', '$(pass show api)', false],
  ['.env.example', 'JWT_SECRET', 'q8Zr41xKp0vB77wN', true],
  ['.env', 'MAPS_KEY', 'q8Zr41xKp0vB77wN', true],
  ['.env', 'MAPS_KEY', 'qzrxkpvbwnhtmd', true],
  ['.env', 'MAPS_KEY', '3f2a9c1e-77b0-4d2e-9a10-5c6d7e8f9a0b', true],
  ['.env', 'DB_PASSWORD', 'correct_horse_battery', true],
  ['.env', 'STRIPE_API_KEY', 'correct-horse', true],
])('in %s, %s=%s is masked in other text: %s', async (path, name, value, isMasked) => {
  const box = sandbox();
  box.write(path, `${name}=${value}\n`);
  const {mask} = (await startRuntime(box)).runtime.apiFor('test');
  expect(mask(`select ${value} from orders`)).toBe(
    `select ${isMasked ? `[hidden-secret:${name}]` : value} from orders`,
  );
});

test('a password that is one word is masked where it is assigned, and stays a word elsewhere', async () => {
  const box = sandbox();
  const file = 'DB_PASSWORD="swordfish"\nDB_URL=postgres://me:swordfish@db.test/shop\n';
  box.write('api/.env', file);
  const {mask} = (await startRuntime(box)).runtime.apiFor('test');
  expect(mask(file)).not.toContain('swordfish');
  expect(mask('Grill the swordfish.')).toBe('Grill the swordfish.');
});
