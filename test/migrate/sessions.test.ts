import {readdirSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {activeHistory} from '../../src/agent/history.ts';
import {migrateSessions} from '../../src/migrate/sessions.ts';
import {copyDatabase} from '../../src/store/copy-database.ts';
import {openStore, user as ownMessage, save, withSqlite} from '../sessions/support.ts';
import {temporaryFolder} from '../support/sandbox.ts';
import {calls, parts, reply, result, stateDatabase, stateFiles, user} from './state.ts';

const PNG = Buffer.from('89504e470d0a1a0a00000000', 'hex').toString('base64');
const SECRET = {name: 'MY_KEY', value: 'fake-secret-value-1234'};

const migrateIn = (home, options) => migrateSessions({home, get: () => 'wal', secrets: () => [SECRET]}, options);

async function setUp(journalMode) {
  const home = temporaryFolder();
  const store = await openStore(home);
  const history = async (id) => activeHistory(await store.read(id));
  return {
    home,
    store,
    history,
    state: stateDatabase(home, journalMode),
    migrate: (options) => migrateIn(home, options),
    texts: async (id) => (await history(id)).map(({content}) => content),
    found: async (query) => (await store.search(query)).map(({id}) => id),
  };
}

test('a session keeps its facts, images, reasoning and tool calls, with secrets masked', async () => {
  const {state, store, migrate, history} = await setUp();
  const picture = {type: 'image_url', image_url: {url: `data:image/png;base64,${PNG}`}};
  const link = {type: 'image_url', image_url: {url: 'https://example.test/a.png'}};
  const rows = [
    {role: 'session_meta', content: 'no part of the conversation'},
    user(parts({type: 'text', text: 'Look'}, picture, link)),
    calls(['a', 'terminal', '{"command":"env"}'], ['b', 'read_file', {path: 'x'}]),
    result('a', `KEY=${SECRET.value}`),
    result('b', '{"error": "No such file"}'),
    reply('Seen', {reasoning_content: 'Hmm'}),
  ];
  const tokens = {input_tokens: 10, cache_read_tokens: 90, output_tokens: 7};
  state.session('one', rows, {
    title: 'Pictures',
    source: 'slack',
    model: 'm',
    billing_provider: 'p',
    cwd: '/x',
    ...tokens,
  });
  state.session('empty', []);
  state.session('child', [user('Part')], {model_config: '{"_delegate_from": "one"}'});

  expect(await migrate()).toMatchObject({imported: 2, skipped: []});
  expect(await store.find('pictures')).toEqual({
    id: 'one',
    title: 'Pictures',
    preview: 'Look [Image: https://example.test/a.png]',
    source: 'slack',
    cwd: '/x',
    provider: 'p',
    model: 'm',
    created_at: '2026-05-25T00:00:00.000Z',
    updated_at: '2026-05-25T00:00:06.000Z',
    message_count: 5,
    tool_call_count: 2,
    input_tokens: 100,
    output_tokens: 7,
  });
  expect(await history('one')).toMatchObject([
    {role: 'user', images: [{mediaType: 'image/png', data: PNG}]},
    {
      toolCalls: [
        {id: 'a', name: 'terminal'},
        {id: 'b', arguments: '{"path":"x"}'},
      ],
    },
    {toolCallId: 'a', toolName: 'terminal', content: 'KEY=[hidden-secret:MY_KEY]'},
    {toolCallId: 'b', isError: true},
    {content: 'Seen', reasoning: 'Hmm'},
  ]);
  expect((await store.read('one')).at(-1).createdAt).toBe('2026-05-25T00:00:06.000Z');
  // A bot's conversation can be read as the latest, but -c does not go on with it.
  expect((await store.find('latest', {orElsewhere: true})).id).toBe('one');
  await expect(store.find('latest')).rejects.toMatchObject({code: 'session_not_found'});
});

test('a history that providers would refuse is made valid', async () => {
  const {state, migrate, history} = await setUp();
  state.session('odd', [
    result('gone', 'an orphan'),
    calls(['0', 'terminal', '{"cut']),
    result('0', 'first'),
    calls(['0', 'terminal', ''], [null, 'todo', '{}']),
    result('0', 'second'),
    user(''),
    reply('End', {tool_calls: 'not JSON', timestamp: 'never'}),
  ]);
  await migrate();
  const messages = await history('odd');
  expect(messages).toMatchObject([
    {role: 'user'},
    {toolCalls: [{id: '0', arguments: '{}', malformed: {raw: '{"cut'}}]},
    {content: 'first'},
    {toolCalls: [{arguments: '{}'}, {name: 'todo'}]},
    {content: 'second'},
    {toolName: 'todo', content: expect.stringContaining('may have had effects')},
    {content: 'End'},
  ]);
  expect(new Set(messages.flatMap(({toolCallId}) => toolCallId ?? [])).size).toBe(3);
});

test('a session follows its original through growth, an undo and a compaction', async () => {
  const {state, store, migrate, texts, found} = await setUp();
  state.session('s', [user('walrus', {active: 1}), reply('one')], {title: 'Theirs'});
  await migrate();
  expect(await migrate()).toMatchObject({imported: 0, updated: 0, unchanged: 1});
  await store.rename('s', 'Mine');

  state.add('s', user('otter'), reply('two'));
  expect(await migrate({dryRun: true})).toMatchObject({updated: 1});
  expect(await texts('s')).toEqual(['walrus', 'one']);
  expect(await migrate()).toMatchObject({updated: 1});
  expect(await texts('s')).toEqual(['walrus', 'one', 'otter', 'two']);

  state.sqlite.exec('update messages set active = 0 where id > 2');
  await migrate();
  expect(await texts('s')).toEqual(['walrus', 'one']);

  state.sqlite.exec('update messages set active = 0');
  state.add('s', user('summary'));
  await migrate();
  expect(await texts('s')).toEqual(['summary']);
  expect([await found('walrus'), await found('otter')]).toEqual([['s'], ['s']]);
  expect(await store.list()).toMatchObject([{title: 'Mine', message_count: 1}]);
  expect(await store.rebuildIndex()).toBe(5);
});

test('what was done here is never overwritten or brought back', async () => {
  const {state, store, migrate, texts} = await setUp();
  const ids = ['continued', 'open', 'deleted'];
  for (const id of ids) state.session(id, [user('old')]);
  await migrate();
  const continued = await store.open('continued');
  await continued.append([ownMessage('here')]);
  await continued.release();
  const open = await store.open('open');
  await store.delete('deleted');
  const own = await save(store, [ownMessage('own')]);
  for (const id of ids) state.add(id, reply('there'));
  state.session(own, [user('namesake')]);

  expect(await migrate()).toMatchObject({
    updated: 0,
    deleted_here: 1,
    skipped: [
      {id: 'continued', status: 'continued_here'},
      {id: 'open', status: 'in_use'},
      {id: own, status: 'id_taken'},
    ],
  });
  await open.release();
  await migrate();
  expect(await Promise.all([...ids, own].map(texts))).toEqual([['old', 'here'], ['old', 'there'], [], ['own']]);
});

test('a title that would name another session gets a number', async () => {
  const {state, store, migrate} = await setUp();
  await save(store, [], {title: 'Plan'});
  const titles = ['plan', 'PLAN', 'Latest', 'x'.repeat(150)];
  for (const [index, title] of titles.entries()) state.session(`s${index}`, [user('hi')], {title});
  await migrate();
  const listed = (await store.list()).map(({title}) => title);
  expect(listed).toEqual(['Plan', 'x'.repeat(100), 'Latest (2)', 'PLAN (3)', 'plan (2)']);
});

test.each([
  ['wal', 'running'],
  ['wal', 'closed'],
  ['delete', 'running'],
])('neither an import nor a backup touches a %s database that is %s', async (journalMode, condition) => {
  const {home, state, migrate, texts} = await setUp(journalMode);
  state.session('s', [user('committed')]);
  if (condition === 'closed') state.sqlite.close();
  else {
    // So small a cache spills the open transaction into the files.
    state.sqlite.exec('pragma cache_size = 1; begin');
    state.add('s', reply('uncommitted '.repeat(50_000)));
  }
  const before = stateFiles(home);
  await migrate();
  await copyDatabase(join(home, 'state.db'), join(home, 'backup.db'));
  expect(stateFiles(home)).toEqual(before);
  expect(await texts('s')).toEqual(['committed']);
  const saved = withSqlite(join(home, 'backup.db'), (db) => db.prepare('select content from messages').pluck().all());
  expect(saved).toEqual(['committed']);
});

test('a dry run makes no file, and a file that is not theirs is named', async () => {
  const home = temporaryFolder();
  const path = join(home, 'state.db');
  expect(await migrateIn(home)).toBeNull();
  writeFileSync(path, '');
  expect(await migrateIn(home, {dryRun: true})).toMatchObject({imported: 0});
  expect(readdirSync(home)).toEqual(['state.db']);
  const message = expect.stringContaining(path);
  withSqlite(path, (sqlite) => sqlite.exec('create table notes (text)'));
  await expect(migrateIn(home)).rejects.toMatchObject({code: 'database_foreign', message});
  writeFileSync(path, 'plain text '.repeat(100));
  await expect(migrateIn(home)).rejects.toMatchObject({code: 'database_corrupt', message});
});
