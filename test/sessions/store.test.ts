import fc from 'fast-check';
import {describe, expect, test} from 'vitest';
import {temporaryFolder} from '../support/sandbox.ts';
import {
  assistant,
  NEW_SESSION,
  openStore,
  save,
  setLastUse,
  toolCall,
  toolResult,
  usage,
  user,
  withSqlite,
} from './support.ts';

const withoutMetadata = (entries) => entries.map(({id, createdAt, ...entry}) => entry);

describe('entries', () => {
  test('come back exactly as they were appended, whatever their text or kind', async () => {
    const store = await openStore();
    const anyText = fc.string({
      unit: fc
        .oneof(fc.integer({min: 0, max: 0xffff}), fc.constantFrom(0, 0xd800, 0xdc00, 34, 92))
        .map((code) => String.fromCharCode(code)),
    });
    await fc.assert(
      fc.asyncProperty(anyText, fc.jsonValue(), async (text, replay) => {
        const entries = [user(text), assistant(text, {replay}), {zebra: 1, kind: 'from_the_future', apple: text}];
        const stored = await store.read(await save(store, entries));
        expect(JSON.stringify(withoutMetadata(stored))).toBe(JSON.stringify(entries));
      }),
      {seed: 1, numRuns: 100},
    );
  });

  test('keep the counters, the preview and the model current', async () => {
    const store = await openStore();
    const log = await store.create(NEW_SESSION);
    await log.append([user('\n Fix\tthe\nbuild')]);
    await log.append([toolCall('terminal', {command: 'make'}), usage(100, 10), toolResult('ok')]);
    await log.append([assistant('Done'), usage(150.4, Number.NaN, 'other-model'), user('Thanks')]);

    expect(log.id).toMatch(/^\d{8}_\d{6}_[0-9a-f]{6}$/);
    expect(await store.find(log.id)).toMatchObject({
      preview: 'Fix the build',
      model: 'other-model',
      message_count: 5,
      tool_call_count: 1,
      input_tokens: 250,
      output_tokens: 10,
    });
  });

  test('are saved all together or not at all', async () => {
    const store = await openStore();
    const log = await store.create(NEW_SESSION);
    await expect(log.append([user('dropped'), assistant('', {replay: 1n})])).rejects.toThrow(/BigInt/);
    await log.append([user('kept')]);

    expect(withoutMetadata(await log.read())).toEqual([user('kept')]);
    expect(await store.search('dropped')).toEqual([]);
  });

  test('follow the head, and those off its path stay searchable', async () => {
    const store = await openStore();
    const log = await store.create(NEW_SESSION);
    await log.append([user('question'), assistant('first try')]);
    const [question] = await log.read();
    withSqlite(store.path, (sqlite) => sqlite.exec(`update sessions set head_id = ${question.id}`));
    await log.append([assistant('second try')]);

    expect(withoutMetadata(await log.read())).toEqual([user('question'), assistant('second try')]);
    expect(await store.search('first')).toHaveLength(1);
  });

  test('from two stores of one process interleave without mixing or blocking', async () => {
    const home = temporaryFolder();
    const stores = await Promise.all([openStore(home), openStore(home)]);
    const logs = await Promise.all(stores.map((store) => store.create(NEW_SESSION)));
    const entriesOf = (log) => Array.from({length: 20}, (_, index) => user(`${log.id} ${index}`));
    await Promise.all(logs.flatMap((log) => entriesOf(log).map((entry) => log.append([entry]))));

    for (const log of logs) expect(withoutMetadata(await log.read())).toEqual(entriesOf(log));
  });
});

describe('find', () => {
  test('takes an id, a title in any case or form, or a unique prefix', async () => {
    const store = await openStore();
    const id = await save(store, [user('one')], {title: 'Café Plans'});
    await save(store, [user('two')]);

    for (const reference of [id, 'CAFÉ plans', 'cafe\u0301  plans ', id.slice(0, -1)]) {
      expect((await store.find(reference)).id).toBe(id);
    }
  });

  test('takes latest as the most recently used, in the given folder', async () => {
    const store = await openStore();
    await expect(store.find('latest')).rejects.toMatchObject({code: 'session_not_found', exitCode: 2});
    const here = await save(store, [user('one')], {cwd: '/here'});
    const there = await save(store, [user('two')], {cwd: '/there'});
    setLastUse(store, here, 2);
    setLastUse(store, there, 1);

    expect((await store.find('latest')).id).toBe(there);
    expect((await store.find('latest', {cwd: '/here'})).id).toBe(here);
    await expect(store.find('latest', {cwd: '/new'})).rejects.toMatchObject({code: 'session_not_found'});
    expect((await store.find('latest', {cwd: '/new', orElsewhere: true})).id).toBe(there);
    await (await store.open(here)).append([user('again')]);
    expect((await store.find('latest')).id).toBe(here);
  });

  test('names candidates when it cannot decide', async () => {
    const store = await openStore();
    const first = await save(store, [user('one')], {title: 'Deploy notes'});
    const second = await save(store, [user('two')]);

    const ambiguous = await store.find('2').catch((error) => error);
    expect(ambiguous).toMatchObject({code: 'session_ambiguous', exitCode: 2});
    expect(ambiguous.suggestion).toMatch(new RegExp(`${second}.*${first}`, 's'));
    const missing = await store.find('deploy').catch((error) => error);
    expect(missing.suggestion).toContain(`${first}  Deploy notes`);
    expect(missing.suggestion).not.toContain(second);
    for (const reference of ['', '%', '2_']) {
      await expect(store.find(reference)).rejects.toMatchObject({code: 'session_not_found'});
    }
  });
});

test('a title can only ever mean one session', async () => {
  const store = await openStore();
  const first = await save(store, [user('one')], {title: 'Über'});
  const second = await save(store, [user('two')]);

  const refused = {
    üBER: 'title_taken',
    [first]: 'title_taken',
    Latest: 'invalid_title',
    ' ': 'invalid_title',
    ['x'.repeat(101)]: 'invalid_title',
  };
  for (const [title, code] of Object.entries(refused)) {
    await expect(store.rename(second, title)).rejects.toMatchObject({code, exitCode: 2});
  }
  expect((await store.rename(first, 'ÜBER')).title).toBe('ÜBER');
});

describe('the writer', () => {
  test('is alone until it releases the session or closes its store', async () => {
    const home = temporaryFolder();
    const [store, other] = [await openStore(home), await openStore(home)];
    const log = await store.create(NEW_SESSION);
    await expect(store.open(log.id)).rejects.toMatchObject({code: 'session_in_use'});
    await expect(other.open(log.id)).rejects.toMatchObject({code: 'session_in_use'});

    await log.release();
    await other.open(log.id);
    await expect(log.append([user('late')])).rejects.toMatchObject({code: 'session_lost'});
    await other.close();
    expect(await (await store.open(log.id)).read()).toEqual([]);
  });

  test.each([
    ['by its start in /proc', `json_set(writer, '$.birth', 'an earlier process', '$.at', 0)`],
    ['by its age where there is no /proc', `json_set(json_remove(writer, '$.birth'), '$.at', 0)`],
  ])('is told from a later process with the same pid %s', async (_, olderClaim) => {
    const store = await openStore();
    const log = await store.create(NEW_SESSION);
    withSqlite(store.path, (sqlite) => sqlite.exec(`update sessions set writer = ${olderClaim}`));

    await (await store.open(log.id)).append([user('taken over')]);
    await expect(log.append([user('stale')])).rejects.toMatchObject({code: 'session_lost'});
    withSqlite(store.path, (sqlite) => sqlite.exec(`update sessions set writer = json_remove(writer, '$.birth')`));
    await expect(store.open(log.id)).rejects.toMatchObject({code: 'session_in_use'});
  });
});
