import {readFileSync, rmSync, truncateSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import Sqlite from 'better-sqlite3';
import {expect, test} from 'vitest';
import {unpackZip} from '../../plugins/backup/src/zip.ts';
import {storedHome} from '../formats/stored-home.ts';
import {temporaryFolder} from '../support/sandbox.ts';

const PAGE = 4096;

/** Each with a command that would write to it. */
const DATABASES = {
  'sessions.db': '-z hello',
  'kanban.db': 'kanban create Another',
  'goals.db': 'goals create Another',
  'api-server.db': 'serve --port 0',
};

const RECORDS = {
  'config.yaml': 'config set agent.max_turns 5',
  'cron/jobs.json': 'cron create 1h hello',
  'shell-hooks-allowlist.json': 'hooks revoke ~/guard.sh',
  'kanban/boards/site/board.json': 'kanban boards rename site Other',
  'node-plugins/package.json': 'plugins uninstall greeter',
  'skills/.usage.json': 'curator archive write-commit',
  'skills/.hub/lock.json': 'skills uninstall review',
  'skills/.curator_state': 'curator resume',
};

const spoilPages = (path) => writeFileSync(path, readFileSync(path).fill(0x55, PAGE));

function upgrade(path) {
  const isBoard = path.endsWith('kanban.db');
  new Sqlite(path).exec(isBoard ? `update board_meta set value = '99'` : 'pragma user_version = 99').close();
}

function replaceWithForeign(path) {
  rmSync(path);
  new Sqlite(path).exec('create table tasks (id, note)').close();
}

async function expectRefusal(box, name, command, spoil, cause) {
  const path = join(box.home, name);
  const whole = readFileSync(path);
  spoil(path);
  const spoilt = readFileSync(path);

  const {code, stderr} = await box.run(command.split(' '));

  expect(code, name).not.toBe(0);
  expect(stderr).toContain(path);
  expect(stderr).toMatch(cause);
  expect(readFileSync(path).equals(spoilt), name).toBe(true);
  writeFileSync(path, whole);
}

test.each([
  ['is cut short', (path) => truncateSync(path, PAGE + 100), /is damaged/],
  ['has damaged pages', spoilPages, /is damaged/],
  ['is from a newer Hermes', upgrade, /format 99, from a newer Hermes/],
  ["is another program's", replaceWithForeign, /some other program/],
])('a database that %s is named, and left as it is', async (_, spoil, cause) => {
  const {box} = await storedHome();
  for (const [name, command] of Object.entries(DATABASES)) await expectRefusal(box, name, command, spoil, cause);
});

test('a damaged record is named, and never taken for an empty one', async () => {
  const {box} = await storedHome();
  const spoil = (path) => writeFileSync(path, '{"cut": ["sho');
  for (const [name, command] of Object.entries(RECORDS)) await expectRefusal(box, name, command, spoil, /^Error: /m);
});

test('a backup warns of damage, and a restore sets the damaged files aside', async () => {
  const {box} = await storedHome();
  const good = await box.json(['backup', '-o', 'good.zip']);
  spoilPages(join(box.home, 'kanban.db'));
  writeFileSync(join(box.home, 'goals.db'), 'My notes\n');
  const spoilt = readFileSync(join(box.home, 'kanban.db'));

  const {warnings} = await box.json(['backup', '-o', 'bad.zip']);
  const {previous} = await box.json(['import', good.path, '--yes']);

  expect(good.warnings).toEqual([]);
  expect(warnings.map((warning) => warning.match(/^(\S+) .*is damaged/)?.[1])).toEqual(['goals.db', 'kanban.db']);
  expect((await box.json(['goals', 'show', 'Launch'])).tasks).toMatchObject([{title: 'Write the parser'}]);
  const aside = temporaryFolder();
  await unpackZip(previous, aside);
  expect(box.read(join(aside, 'goals.db'))).toBe('My notes\n');
  expect(readFileSync(join(aside, 'kanban.db')).subarray(PAGE).equals(spoilt.subarray(PAGE))).toBe(true);
});

test('doctor finds the same faults in every database, and changes none', async () => {
  const {box} = await storedHome();
  const names = [...Object.keys(DATABASES), 'kanban/boards/site/kanban.db'];
  const paths = names.map((name) => join(box.home, name));
  const whole = paths.map((path) => readFileSync(path));
  const spoilLastPage = (path) => {
    const bytes = readFileSync(path);
    writeFileSync(path, bytes.fill(0x55, bytes.length - PAGE));
  };
  for (const [spoil, finding] of [
    [() => {}, /^ok No damage/],
    [upgrade, /^failed .*format 99, from a newer Hermes/],
    [replaceWithForeign, /^failed .*some other program/],
    [spoilLastPage, /^failed It is damaged: [^*]*(page \d+|malformed)/i],
  ]) {
    for (const [at, path] of paths.entries()) {
      writeFileSync(path, whole[at]);
      spoil(path);
    }
    const ofPlugins = () => paths.slice(1).map((path) => readFileSync(path, 'base64'));
    const before = ofPlugins();
    const {checks} = JSON.parse((await box.run(['doctor', '--json'])).stdout);
    for (const name of names) {
      const found = checks.filter((check) => check.name === name).map(({status, message}) => `${status} ${message}`);
      expect(found, name).toEqual([expect.stringMatching(finding)]);
    }
    expect(ofPlugins()).toEqual(before);
  }
});
