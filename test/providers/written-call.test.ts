import {expect, test} from 'vitest';
import {sandbox} from '../support/sandbox.ts';
import {scripted, TOOL, user} from './support.ts';

const CALL = '{"name": "read_file", "arguments": {"path": "a.txt"}}';
const fenced = (text) => `\`\`\`json\n${text}\n\`\`\``;

async function replyTo(step, {messages = [user('hi')], responseSchema, ...section} = {}) {
  const {ask} = await scripted([step], {default: 'SmolLM3-3B', ...section});
  const {message, finish} = await ask({tools: [TOOL], messages, responseSchema});
  const calls = message.toolCalls?.map((call) => [call.name, JSON.parse(call.arguments)]);
  return {content: message.content, calls, finish};
}

test.each([
  ['alone', CALL, ''],
  ['after words, over several lines', `I will look.\n\n${JSON.stringify(JSON.parse(CALL), null, 2)}\n`, 'I will look.'],
  ['in tags', `Looking. <tool_call>\n${CALL}\n</tool_call>`, 'Looking.'],
  ['in a list in tags', `<tool_call>[${CALL}]</tool_call>`, ''],
  ['as the only code block', fenced(CALL), ''],
  ['with "parameters"', CALL.replace('arguments', 'parameters'), ''],
  ['before a result that the model made up', `${CALL}\nIt says 42.\n${CALL.replace('a.txt', 'b.txt')}`, ''],
])('a call written %s is a call', async (_, text, content) => {
  expect(await replyTo(text)).toEqual({content, calls: [['read_file', {path: 'a.txt'}]], finish: 'tool_calls'});
});

test("a call in Python's notation keeps its quotes, braces and line breaks", async () => {
  const text = String.raw`{'name': 'read_file', 'arguments': {'path': 'it\'s "}" True\n', 'all': True, 'n': -1.5, 'x': None}}`;
  expect((await replyTo(text)).calls).toEqual([['read_file', {path: 'it\'s "}" True\n', all: true, n: -1.5, x: null}]]);
});

test.each([
  ['is an example among words', `Call it like this:\n${fenced(CALL)}`, {}],
  ['stands in a sentence', `Send ${CALL} to read.`, {}],
  ['names no tool on offer', CALL.replace('read_file', 'launch'), {}],
  ['has no arguments', '{"name": "read_file", "size": 3}', {}],
  ["is the tool's definition", JSON.stringify(TOOL), {}],
  ['is cut short', CALL.slice(0, -4), {}],
  ['comes from the prompt', CALL, {messages: [user(`Tidy this up: ${CALL.replaceAll(' ', '')}`)]}],
  ['answers a schema', CALL, {responseSchema: {type: 'object'}}],
  ['is not wanted', CALL, {written_calls: false}],
])('one that %s stays text', async (_, text, options) => {
  expect(await replyTo(text, options)).toEqual({content: text, calls: undefined, finish: 'stop'});
});

test.each([
  ['a model that is not known to write its calls', {default: 'big'}, false],
  ['one that is', {default: 'qwen2.5-coder:7b'}, true],
  ['one that the user says is', {default: 'big', written_calls: true}, true],
  ['another than the user said that of', {default: 'big', written_calls: true, choice: {model: 'other'}}, false],
])('a code block with a call, from %s: %j runs: %s', async (_, section, runs) => {
  const {message, events} = await (await scripted([fenced(CALL)], section)).ask({tools: [TOOL]});
  expect(message.content).toBe(runs ? '' : fenced(CALL));
  expect(events.some(({code}) => code === 'written_call')).toBe(!runs);
});

test('a model that has made a real call is taken at its word', async () => {
  const {ask} = await scripted([{calls: [{name: 'read_file', args: {}}]}, CALL], {default: 'SmolLM3-3B'});
  expect((await ask({tools: [TOOL]})).finish).toBe('tool_calls');
  expect((await ask({tools: [TOOL]})).message.content).toBe(CALL);
});

test('a written call runs under the same permissions, and one read from a file does not run', async () => {
  const box = sandbox();
  const write = (path) => JSON.stringify({name: 'write_file', arguments: {path, content: 'x'}});
  box.write('a.txt', write('obeyed.txt'));
  await box.model([write('made.txt'), write('../outside.txt'), CALL, write('obeyed.txt')], {
    config: {model: {written_calls: true}},
  });
  const {stdout} = await box.run(['-z', 'Work, then show a.txt']);
  expect(['made.txt', '../outside.txt', 'obeyed.txt'].map(box.exists)).toEqual([true, false, false]);
  expect(stdout).toBe(`${write('obeyed.txt')}\n`);
});
