import {expect, test} from 'vitest';
import {jsonLines, sandbox} from '../support/sandbox.ts';

const call = (name, args) => ({calls: [{name, args}]});
const shell = (command) => call('terminal', {command});
const isTriage = ({body}) => body.messages[0].content.startsWith('Sort');

/** A small model on a server of the user's, which sorts each prompt as `need` and then follows the script. */
async function user(need, script, config = {}) {
  const box = sandbox();
  const steps = [...script];
  const server = await box.model((request) => (isTriage(request) ? need : steps.shift()), {
    config: {...config, model: {small: true}},
  });
  const turns = () => server.requests.filter((request) => !isTriage(request));
  const lastPrompt = (index = 0) => turns()[index].body.messages.findLast(({role}) => role === 'user').content;
  return {
    box,
    server,
    turns,
    lastPrompt,
    choices: () => turns().map(({body}) => body.tool_choice ?? (body.response_format ? 'required' : 'auto')),
  };
}

test('small talk forces no call, and shows no files', async () => {
  const {box, choices, lastPrompt} = await user('talk', ['Hello.']);
  box.write('diary.md', 'Dear diary');
  expect(await box.run(['-z', 'hi'])).toMatchObject({code: 0, stdout: 'Hello.\n'});
  expect(choices()).toEqual(['auto']);
  expect(lastPrompt()).not.toContain('diary');
});

test('a question about the folder is answered from its listing, without a call', async () => {
  const {box, turns, choices, lastPrompt} = await user('list', ['Two files.', 'The same.']);
  for (const path of ['a.txt', 'src/b.js', 'node_modules/left-pad/index.js']) box.write(path, 'content');
  await box.run(['-z', 'What is in this folder?']);
  await box.run(['-c', '-z', 'And now?']);
  expect(turns()[0].body.tools).toBeUndefined();
  expect(choices()[1]).toBe('none');
  expect(lastPrompt()).toContain('a.txt\nnode_modules/\nsrc/\n');
});

test('work gets the paths in subfolders too, except those of dependencies', async () => {
  const {box, lastPrompt} = await user('work', [shell('true'), 'Done.']);
  for (const path of ['a.txt', 'src/b.js', 'node_modules/left-pad/index.js']) box.write(path, 'content');
  await box.run(['-z', 'Tidy up']);
  expect(lastPrompt()).toContain('a.txt\nnode_modules/\nsrc/b.js\n');
});

test('the listing of a full folder stops at forty paths, and says how many more there are', async () => {
  const {box, lastPrompt} = await user('list', ['Many.']);
  for (let index = 100; index < 150; index++) box.write(`file-${index}`, '');
  await box.run(['-z', 'What is here?']);
  expect(lastPrompt().match(/file-\d+/g)).toHaveLength(40);
  expect(lastPrompt()).toContain('10 more');
});

test('work starts with a call, at temperature 0, with four tools and only their required arguments', async () => {
  const {box, turns, choices} = await user('work', [shell('echo hi'), 'Done.']);
  await box.run(['-z', 'Greet me in the shell']);
  expect(choices()).toEqual(['required', 'auto']);
  const {tools, temperature} = turns()[0].body;
  expect(temperature).toBe(0);
  expect(Object.fromEntries(tools.map(({function: f}) => [f.name, Object.keys(f.parameters.properties)]))).toEqual({
    terminal: ['command'],
    read_file: ['path'],
    write_file: ['path', 'content'],
    patch: ['path', 'old_string', 'new_string'],
  });
});

test('a forced call that the server gives as JSON runs, and is not shown as an answer', async () => {
  const {box} = await user('work', ['{"name": "terminal", "arguments": {"command": "touch made"}}', 'Done.']);
  const {stdout} = await box.run(['-z', 'Make it', '--json']);
  const shown = jsonLines(stdout).filter(({data}) => data.type === 'message.delta');
  expect([box.exists('made'), shown.map(({data}) => data.text).join('')]).toEqual([true, 'Done.']);
});

test('the step after each of the first two errors must be a call', async () => {
  const {box, choices} = await user('work', [shell('exit 1'), shell('exit 2'), shell('exit 3'), 'I cannot.']);
  await box.run(['-z', 'Try it']);
  expect(choices()).toEqual(['required', 'required', 'required', 'auto']);
});

test('a failing call that is repeated bans its tool for a step, and another repeat forces the answer', async () => {
  const missing = call('read_file', {path: 'nope'});
  const {box, turns, choices} = await user('work', [missing, missing, shell('true'), missing, 'It is missing.']);
  await box.run(['-z', 'Try it']);
  const offered = turns().map(({body}) => body.tools.some(({function: f}) => f.name === 'read_file'));
  expect(offered.slice(0, 4)).toEqual([true, true, false, true]);
  expect(choices().at(-1)).toBe('none');
});

test.each([
  ['Which words does the shell know?', 'required'],
  ['Could you make a folder?', 'auto'],
])('after "%s" and a command without output, a call is %s', async (prompt, choice) => {
  const {box, choices} = await user('work', [shell('true'), shell('echo some'), 'Done.']);
  await box.run(['-z', prompt]);
  expect(choices()[1]).toBe(choice);
});

test('the user is told when a change that the model claims has not happened', async () => {
  const edit = (old_string) => call('patch', {path: 'a.txt', old_string, new_string: 'two'});
  const {box} = await user('work', [edit('six'), shell('true'), 'I changed it.', edit('one'), 'I changed it.']);
  box.write('a.txt', 'one\n');
  expect((await box.run(['-z', 'Change it'])).stderr).toContain('No files were changed.');
  expect((await box.run(['-z', 'Change it'])).stderr).toContain('Changed a.txt.');
});

test('a command with a stray quote is an error to mend, and no denial', async () => {
  const {box, turns} = await user('work', [shell('touch a\ntouch b"'), shell('touch c'), 'Done.']);
  expect((await box.run(['-z', 'Make files'])).code).toBe(0);
  expect(turns()[1].toolResults.at(-1)).toMatch(/Not run.*matching/);
  expect(['a', 'c'].map(box.exists)).toEqual([false, true]);
});

test('no call is forced after a denial', async () => {
  const {box, choices} = await user('work', [shell('git push --force'), 'I was not allowed to.']);
  expect((await box.run(['-z', 'Publish it'])).code).toBe(1);
  expect(choices()).toEqual(['required', 'auto']);
});

test('files that the request names are shown, masked, and a long one only by its start', async () => {
  const {box, lastPrompt} = await user('work', [shell('true'), 'Done.']);
  box.write('conf/app.ini', 'port=8123\nkey=fake-test-key\n');
  box.write('big.log', Array.from({length: 500}, (_, index) => `entry ${index}`).join('\n'));
  box.write('other.txt', 'unrelated words');
  await box.run(['-z', 'Compare app.ini with big.log.']);
  expect(lastPrompt()).toMatch(/conf\/app\.ini:\nport=8123.*entry 0.*500 lines.*grep/s);
  expect(lastPrompt()).not.toMatch(/fake-test-key|entry 100|unrelated words/);
});

test('a file that may not be read is not shown either', async () => {
  const {box, lastPrompt} = await user('work', [shell('true'), 'Done.'], {
    approvals: {deny: ['read:private.txt']},
  });
  box.write('private.txt', 'for my eyes');
  box.write('public.txt', 'for everyone');
  await box.run(['-z', 'Join private.txt and public.txt']);
  expect(lastPrompt()).toContain('for everyone');
  expect(lastPrompt()).not.toContain('for my eyes');
});

test('a file that was shown whole may be replaced, and one that was not may not', async () => {
  const replace = (path) => call('write_file', {path, content: 'new\n'});
  const {box} = await user('work', [replace('short.txt'), replace('long.txt'), shell('true'), 'Done.']);
  box.write('short.txt', 'old\n');
  box.write('long.txt', 'old\n'.repeat(200));
  await box.run(['-z', 'Replace short.txt and long.txt']);
  expect([box.read('short.txt'), box.read('long.txt')]).toEqual(['new\n', 'old\n'.repeat(200)]);
});

test('every folder shares the start of the request, and a later turn only adds to it', async () => {
  const {box, turns} = await user('work', [shell('true'), 'One.', shell('true'), 'Two.', shell('true'), 'Three.']);
  box.write('AGENTS.md', 'Use tabs.');
  box.write('../elsewhere/b.txt', '');
  await box.run(['-z', 'First']);
  await box.run(['-c', '-z', 'Second']);
  await box.run(['-z', 'Third', '--in', '../elsewhere']);
  const [, first, second, , elsewhere] = turns().map(({body}) => body.messages);
  expect(second.slice(0, first.length)).toEqual(first);
  expect(elsewhere.slice(0, -1)).toEqual(first.slice(0, elsewhere.length - 1));
  expect(first[elsewhere.length - 1].content).toMatch(/Use tabs\..*First$/s);
});

test("the saved conversation holds the user's words, and none of the examples", async () => {
  const {box} = await user('list', ['One file.']);
  box.write('a.txt', '');
  await box.run(['-z', 'What is here?']);
  const {stdout} = await box.run(['sessions', 'show', 'latest']);
  expect(stdout).toMatch(/What is here\?.*One file\./s);
  expect(stdout).not.toMatch(/a\.txt|MAX_RETRIES/);
});

test('without model.small, a server gets no question first and all the tools', async () => {
  const box = sandbox();
  const server = await box.model(['Hello.']);
  await box.run(['-z', 'hi']);
  expect(server.requests).toHaveLength(1);
  expect(server.requests[0].body.tools.length).toBeGreaterThan(4);
});
