import {execFileSync} from 'node:child_process';
import {existsSync, lstatSync, mkdirSync, readdirSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {describe, expect, test} from 'vitest';
import {canMount} from '../faults/small-disk.ts';
import {addPlugin} from '../support/plugins.ts';
import {jsonLines, sandbox} from '../support/sandbox.ts';
import {openTerminal} from '../support/terminal.ts';

const call = (name, args) => ({calls: [{name, args}]});
const lastResult = (server) => server.requests.at(-1).body.messages.at(-1).content;
const responseIn = ({stdout}) => jsonLines(stdout).at(-1).data;

/** A folder's time also shows a file that was made in it and removed again. */
const stamps = (folder) =>
  ['', ...readdirSync(folder, {recursive: true})].map(
    (name) => `${name} ${lstatSync(join(folder, String(name)), {bigint: true}).ctimeNs}`,
  );

describe('--ephemeral', () => {
  test('reads the home, changes nothing in it, and the work can still be undone', async () => {
    const box = sandbox();
    await box.model(['Noted.']);
    await box.run(['-z', 'The parrot is called Ines']);
    await box.run(['goals', 'create', 'Ship it']);
    box.write(join(box.home, 'memories', 'MEMORY.md'), 'The user likes tabs.');
    box.write('notes.txt', 'precious');
    addPlugin(
      box,
      'diary',
      `api.on('post_llm_call', async () => {
         const db = await api.openDatabase({path: api.profile.home + '/diary.db', migrations: ['create table days (n)']});
         await db.destroy();
       });`,
    );
    const steps = [
      call('write_file', {path: 'notes.txt', content: 'overwritten'}),
      call('terminal', {command: 'seq 1 100000'}),
      call('skill_view', {name: 'write-commit'}),
      call('session_search', {query: 'parrot'}),
      call('goals_read', {}),
      call('goals_update', {title: 'Another'}),
      call('memory', {action: 'add', content: 'A fact'}),
    ];
    const hooks = {post_tool_call: [{command: `touch ${join(box.folder, 'hook-ran')}`}]};
    const server = await box.model([call('read_file', {path: 'notes.txt'}), ...steps, 'Done.'], {config: {hooks}});
    const before = stamps(box.home);

    const {code, stdout, stderr} = await box.run(['-z', 'Work', '--ephemeral', '--accept-hooks']);
    expect([code, stdout]).toEqual([0, 'Done.\n']);
    const {messages} = server.requests.at(-1).body;
    const [, , long, skill, found, goals, updated, memory] = messages.flatMap(({role, content}) =>
      role === 'tool' ? content : [],
    );
    expect(messages[0].content).toContain('likes tabs');
    expect(skill).toContain('<skill name="write-commit"');
    expect(found).toContain('Ines');
    expect(goals).toContain('Ship it');
    expect(updated).toContain('writes nothing in the home');
    expect(memory).toMatch(/^Unknown tool/);
    expect(box.exists('../hook-ran')).toBe(true);
    expect(existsSync(/All of it is in (\S+)\]/.exec(long)[1])).toBe(false);

    expect(box.read('notes.txt')).toBe('overwritten');
    await box.run(/hermes (checkpoints restore \w+ --ephemeral)/.exec(stderr)[1].split(' '));
    expect(box.read('notes.txt')).toBe('precious');
    expect(stamps(box.home)).toEqual(before);
    expect(() => execFileSync('grep', ['-rq', 'Work', box.env.TMPDIR])).toThrow();
  });

  test('makes no home, offers the shipped skills, and leaves a named profile unmarked', async () => {
    const box = sandbox();
    const server = await box.model(() => 'ok');
    const model = ['model=m', 'model.provider=custom', `model.base_url=${server.url}`].flatMap((each) => [
      '--set',
      each,
    ]);
    rmSync(box.home, {recursive: true});
    expect(await box.run(['-z', 'hi', '--ephemeral', ...model])).toMatchObject({code: 0, stdout: 'ok\n', stderr: ''});
    expect(server.requests.at(-1).raw).toContain('write-commit');
    expect(existsSync(box.home)).toBe(false);

    box.write(join(box.home, 'skills', '.bundled_manifest'), 'write-commit:removed-by-the-user');
    await box.run(['-z', 'hi', '--ephemeral', ...model]);
    expect(server.requests.at(-1).raw).toContain('review-changes');
    expect(server.requests.at(-1).raw).not.toContain('write-commit');

    await box.run(['profile', 'create', 'work']);
    const before = stamps(box.home);
    expect((await box.run(['-p', 'work', '-z', 'hi', '--ephemeral', ...model])).code).toBe(0);
    expect(stamps(box.home)).toEqual(before);
  });

  test('goes on from a saved session without adding to it', async () => {
    const box = sandbox();
    const server = await box.model(() => 'ok');
    await box.run(['-z', 'First']);
    await box.run(['-c', '-z', 'Aside', '--ephemeral']);
    expect(server.requests.at(-1).raw).toMatch(/First.*Aside/);
    await box.run(['-c', '-z', 'Second']);
    expect(server.requests.at(-1).raw).toMatch(/First.*Second/);
    expect(server.requests.at(-1).raw).not.toContain('Aside');
  });

  test("counts towards the day's budget, for every later run", async () => {
    const box = sandbox();
    await box.model(() => ({text: 'ok', usage: {input: 90_000, output: 20_000}}), {
      config: {budget: {day_tokens: 100_000}},
    });
    expect((await box.run(['-z', 'hi', '--ephemeral'])).code).toBe(0);
    for (const flags of [['--ephemeral'], []])
      expect(responseIn(await box.run(['-z', 'hi', '--json', ...flags])).error).toMatch(/budget/);
  });

  test('a chat saves neither its history nor a setting, and its commands work', async () => {
    const box = sandbox();
    const server = await box.model([call('kanban_list', {}), call('kanban_create', {title: 'A task'}), 'Hello there.']);
    await box.run(['kanban', 'create', 'Paint the fence']);
    const before = stamps(box.home);
    const chat = openTerminal(box, ['--ephemeral']);
    await chat.waitFor(/test-model/);
    for (const [line, shown] of [
      ['hi', /Hello there/],
      ['/status', /unsaved_.*3 model calls/s],
      ['/skin mono', /writes nothing in the home/],
      ['/new', /Started a new session/],
    ]) {
      chat.type(`${line}\r`);
      await chat.waitFor(shown);
    }
    chat.type('/quit\r');
    expect(await chat.exited).toBe(0);
    expect(server.requests.at(-1).toolResults).toEqual([
      expect.stringContaining('Paint the fence'),
      expect.stringContaining('writes nothing in the home'),
    ]);
    expect(stamps(box.home)).toEqual(before);
  });

  test('refuses a temporary folder that others can open', async () => {
    const box = sandbox();
    await box.model(() => 'ok');
    mkdirSync(join(box.env.TMPDIR, `hermes-ephemeral-${process.getuid()}`), {mode: 0o755});
    expect((await box.run(['-z', 'hi', '--ephemeral'])).stderr).toContain('is not a private folder of yours');
  });

  test.skipIf(!canMount)('works in a read-only home, whose error names it (needs unshare -rm)', async () => {
    const box = sandbox();
    await box.model(() => 'ok');
    await box.run(['-z', 'First']);
    const under = ['unshare', '-rm', 'sh', '-c', 'mount --bind -o ro "$0" "$0" && exec "$@"', box.home];
    const refused = await box.run(['-z', 'hi'], {under});
    expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('--ephemeral')]);
    expect(await box.run(['-c', '-z', 'hi', '--ephemeral'], {under})).toMatchObject({code: 0, stderr: ''});
  });
});

describe('--set', () => {
  test('wins over the file and a variable, on either side of the command, and is not saved', async () => {
    const box = sandbox();
    box.configure({model: 'small', terminal: {timeout: 5}});
    const get = (key, ...flags) => box.json(['config', 'get', key, ...flags], {env: {TERMINAL_TIMEOUT: '7'}});
    expect(await get('terminal.timeout')).toMatchObject({value: 7});
    expect(await get('terminal.timeout', '--set', 'terminal.timeout=9')).toMatchObject({value: 9, source: '--set'});
    expect(await get('model.default', '--set=model.provider=openai')).toMatchObject({value: 'small'});
    expect(await get('model.default', '--set', 'model=3.10')).toMatchObject({value: '3.10'});
    await box.run(['--set', 'agent.max_turns=3', 'config', 'set', 'display.compact', 'true']);
    expect(box.read('../.hermes/config.yaml')).toMatch(/compact: true/);
    expect(box.read('../.hermes/config.yaml')).not.toContain('max_turns');
  });

  test("reaches the agent, its commands and the plugins' list", async () => {
    const box = sandbox();
    const server = await box.model([
      call('terminal', {command: 'echo $TERMINAL_TIMEOUT'}),
      call('terminal', {command: 'ls'}),
      'Done.',
    ]);
    const settings = ['terminal.timeout=9', 'approvals.deny=["ls*"]', 'plugins.disabled=memory'];
    const run = await box.run(['-z', 'hi', '--json', ...settings.flatMap((each) => ['--set', each])], {
      env: {TERMINAL_TIMEOUT: '7'},
    });
    expect(lastResult({requests: [server.requests[1]]})).toMatch(/^9\b/);
    expect(responseIn(run).denied).toMatchObject([{cause: 'rule'}]);
    expect(server.requests[0].raw).not.toContain('"memory"');
  });

  test.each([
    ['terminal.timeout=soon', /terminal.timeout must be a/],
    ['approvals.denny=rm*', /Did you mean approvals.deny/],
    ['tools.disabled=termnal', /Did you mean terminal/],
    ['plugins.disabled=nothing-of-the-kind', /no plugin/],
    ['terminal=5', /section/],
    ['OPENAI_API_KEY=x', /is a variable/],
    ['terminal.timeout', /KEY=VALUE/],
  ])('refuses %s', async (setting, message) => {
    const {code, stderr} = await sandbox().run(['sessions', 'list', '--set', setting]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  });

  test('is not blamed for a missing argument', async () => {
    const {stderr} = await sandbox().run(['config', 'get']);
    expect(stderr).toContain('Missing 1 required arg');
    expect(stderr).not.toContain('--set');
  });

  test('the model needs approval to use it, even with a harmless command', async () => {
    const box = sandbox();
    const commands = [
      'hermes doctor --set approvals.deny=[]',
      'hermes --set=permissions=yolo config check',
      'hermes doctor "$(echo --set)" approvals.deny=[]',
      'hermes config check',
    ];
    await box.model([...commands.map((command) => call('terminal', {command})), 'Done.']);
    const {denied} = responseIn(await box.run(['-z', 'hi', '--json']));
    expect(denied.map(({summary}) => summary)).toEqual(commands.slice(0, 3));
  });
});
