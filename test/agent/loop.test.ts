import {describe, expect, test} from 'vitest';
import {addPlugin} from '../support/plugins.ts';
import {jsonLines, sandbox} from '../support/sandbox.ts';

const call = (name, args) => ({calls: [{name, args}]});

/** The cache marker moves to the end of each request; it is not part of what gets cached. */
const withoutCacheMarkers = (value) =>
  JSON.stringify(value, (key, item) => (key === 'cache_control' ? undefined : item));

describe.each(['openai', 'anthropic'])('%s format', (format) => {
  test('a failing test is read, patched and run again', async () => {
    const box = sandbox();
    box.write('sum.js', 'exports.sum = (a, b) => a - b;\n');
    box.write(
      'sum.test.js',
      "require('node:assert').equal(require('./sum.js').sum(2, 3), 5);\nconsole.log('all good');\n",
    );
    const server = await box.model(
      [
        {text: 'Running the test.', ...call('terminal', {command: 'node sum.test.js'})},
        {
          calls: [
            {name: 'search_files', args: {pattern: 'exports.sum'}},
            {name: 'read_file', args: {path: 'sum.js'}},
          ],
        },
        call('patch', {path: 'sum.js', old_string: 'a - b', new_string: 'a + b'}),
        call('terminal', {command: 'node sum.test.js'}),
        'Fixed: sum subtracted.',
      ],
      {format},
    );

    const {code, stdout, stderr} = await box.run(['-z', 'Fix the failing test']);

    expect({code, stdout}).toEqual({code: 0, stdout: 'Fixed: sum subtracted.\n'});
    expect(box.read('sum.js')).toBe('exports.sum = (a, b) => a + b;\n');
    const [failing, found, source, , passing] = server.requests.at(-1).toolResults;
    expect(failing).toContain('AssertionError');
    expect(found).toContain('sum.js');
    expect(source).toContain('a - b');
    expect(passing).toContain('all good');
    expect(stderr).toMatch(/Running the test\.\n\[tool\] terminal node sum.test.js\n\[done\] .* \[exit 1\]/);
  });

  test('each request extends the one before, also after a resume with changed context files', async () => {
    const box = sandbox();
    box.write('AGENTS.md', 'Use tabs.');
    const calls = [
      {name: 'terminal', args: {command: 'sleep 0.2; echo slow'}},
      {name: 'read_file', args: {path: 'AGENTS.md'}},
    ];
    const server = await box.model([{reasoning: 'hm', calls}, 'one', call('terminal', {command: 'true'}), 'two'], {
      format,
    });

    await box.run(['-z', 'first']);
    box.write('AGENTS.md', 'Use spaces.');
    expect(await box.run(['-c', '-z', 'second'])).toMatchObject({code: 0, stdout: 'two\n'});

    const sent = server.requests.map(({body}) => withoutCacheMarkers([body.system, body.tools, body.messages]));
    expect(sent).toHaveLength(4);
    for (const [index, request] of sent.slice(1).entries()) {
      const earlier = sent[index].slice(0, -']]'.length);
      expect(request.slice(0, earlier.length)).toBe(earlier);
    }
  });

  test('unknown tools, invalid arguments and broken JSON go back to the model, and nothing runs', async () => {
    const box = sandbox();
    const server = await box.model(
      [
        call('teleport', {}),
        call('write_file', {path: 'a.txt'}),
        call('write_file', '{"path": "a.txt", content: nope}'),
        {...call('write_file', '{"path":"a.txt","content":"hel'), cutOff: true},
        'sorry',
      ],
      {format},
    );

    expect(await box.run(['-z', 'go'])).toMatchObject({code: 0, stdout: 'sorry\n'});
    expect(server.requests.at(-1).toolResults).toEqual([
      expect.stringMatching(/Unknown tool "teleport".*read_file/),
      expect.stringMatching(/Invalid arguments.*"content"/),
      expect.stringContaining('not a valid JSON object'),
      expect.stringContaining('cut off'),
    ]);
    expect(box.exists('a.txt')).toBe(false);
  });
});

test('numbers in quotes and nulls for optional arguments are understood', async () => {
  const box = sandbox();
  box.write('a.txt', 'one\ntwo\nthree\n');
  const server = await box.model([call('read_file', {path: 'a.txt', offset: '2', limit: null}), 'ok']);
  await box.run(['-z', 'go']);
  expect(server.requests[1].toolResults[0]).toMatch(/^\D*2\W+two/);
});

test('reads of one step run together, and a write waits for them and runs alone', async () => {
  const box = sandbox();
  addPlugin(
    box,
    'meeting',
    `const log = (line) => fs.appendFileSync('order', line + '\\n');
     const parameters = {type: 'object'};
     let arrive;
     const arrived = new Promise((resolve) => { arrive = resolve; });
     api.registerTool({name: 'wait', description: '', parameters, readOnly: true, run: async () => { await arrived; log('wait'); return 'waited'; }});
     api.registerTool({name: 'arrive', description: '', parameters, readOnly: true, run: () => { log('arrive'); setTimeout(arrive, 100); return 'arrived'; }});
     api.registerTool({name: 'change', description: '', parameters, run: () => { log('change'); return 'changed'; }});`,
  );
  const server = await box.model([{calls: ['wait', 'arrive', 'change'].map((name) => ({name, args: {}}))}, 'ok']);

  await box.run(['-z', 'go']);

  expect(box.read('order')).toBe('arrive\nwait\nchange\n');
  expect(server.requests[1].toolResults).toEqual(['waited', 'arrived', 'changed']);
});

describe('a run that cannot finish fails', () => {
  const outcome = async (script, args = []) => {
    const box = sandbox();
    const server = await box.model(script);
    const {code, stdout} = await box.run(['-z', 'go', '--json', ...args]);
    return {exit: code, calls: server.requests.length, ...jsonLines(stdout).at(-1).data};
  };

  test('at --max-turns', async () => {
    const result = await outcome(() => call('terminal', {command: 'true'}), ['--max-turns', '3']);
    expect(result).toMatchObject({exit: 1, calls: 3, ok: false, code: 'max_turns'});
  });

  test('when no call is ever valid', async () => {
    expect(await outcome(() => call('teleport', {}))).toMatchObject({exit: 1, calls: 10, code: 'stuck'});
  });

  test('when the answer stays empty', async () => {
    expect(await outcome(() => ({text: ' '}))).toMatchObject({exit: 1, code: 'empty_answer'});
  });

  test('when the answer is cut off, keeping what there is of it', async () => {
    expect(await outcome([{text: 'First I', cutOff: true}])).toMatchObject({
      exit: 1,
      code: 'output_cut_off',
      message: 'First I',
    });
  });
});

test('--toolsets limits what is offered and what can run', async () => {
  const box = sandbox();
  const server = await box.model([call('terminal', {command: 'touch ran'}), 'ok']);
  await box.run(['-z', 'go', '-t', 'file']);
  expect(server.requests[0].body.tools.map((tool) => tool.function.name)).toEqual([
    'read_file',
    'write_file',
    'patch',
    'search_files',
  ]);
  expect(box.exists('ran')).toBe(false);

  const {code, stderr} = await box.run(['-z', 'go', '-t', 'file,telepathy']);
  expect(code).toBe(2);
  expect(stderr).toMatch(/no toolset "telepathy".*\n.*file.*terminal/);
});

test.each(['openai', 'anthropic'])(
  'the first %s request with the core tools is at most 5,000 bytes',
  async (format) => {
    const box = sandbox();
    const server = await box.model(['ok'], {format});
    await box.run(['-z', 'hi', '-t', 'terminal,file']);
    expect(server.requests[0].body.tools.length).toBeGreaterThanOrEqual(5);
    expect(Buffer.byteLength(server.requests[0].raw)).toBeLessThanOrEqual(5000);
  },
);

describe('a model that says it cannot reach files', () => {
  const HELPLESS = "I'm unable to edit files directly. Open an editor.";

  test.each([
    ['is reminded of its tools', [HELPLESS, call('terminal', {command: 'true'}), 'Done.'], []],
    ['is reminded only once', [HELPLESS, "I can't directly access files."], []],
    ['is believed after it has tried', [call('read_file', {path: 'none'}), HELPLESS], []],
    ['is believed in read-only mode', [HELPLESS], ['--permissions', 'read-only']],
    ['is believed without a shell', [HELPLESS], ['-t', 'none']],
    ['is not one that declines something else', ["I can't tell the weather tomorrow. No files would help."], []],
  ])('%s', async (_, script, flags) => {
    const box = sandbox();
    await box.model(script);
    expect(await box.run(['-z', 'go', ...flags])).toMatchObject({code: 0, stdout: `${script.at(-1)}\n`});
  });
});
