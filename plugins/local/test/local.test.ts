import {expect, test} from 'vitest';
import {startRuntime} from '../../../test/support/runtime.ts';
import {jsonLines, sandbox} from '../../../test/support/sandbox.ts';
import {exactDetokenizer} from '../src/engine/exact-text.ts';
import {completeArguments} from '../src/engine/grammar.ts';
import {historyOf} from '../src/engine/history.ts';
import local from '../src/register.ts';
import {runtimePackages} from '../src/runtime-package.ts';
import {locateWeights} from '../src/weights.ts';

test('the first prompt asks before it downloads, and names --yes when nobody can answer', async () => {
  const box = sandbox();
  const model = box.write('tiny.gguf', 'GGUF');
  const {session, answer, events} = await startRuntime(box, {local});
  const unattended = await (await session({provider: 'local', model})).submit('Hi');
  expect(unattended).toMatchObject({code: 'confirmation_required', suggestion: expect.stringContaining('--yes')});
  expect(unattended.error).toMatch(/node-llama-cpp@3\.21\.1 from npm \(\d+ MB\)/);

  answer('confirm', 'no');
  const asked = await (await session({provider: 'local', model, interactive: true})).submit('Hi');
  expect(asked.code).toBe('download_declined');
  expect(events.filter(({type}) => type === 'confirm.request')).toHaveLength(1);
  expect(box.exists(`${box.home}/downloads`)).toBe(false);
});

test('a budget in dollars admits the embedded model', async () => {
  const box = sandbox();
  const model = box.write('tiny.gguf', 'GGUF');
  const {stdout} = await box.run(['-z', 'Hi', '--provider=local', '-m', model, '--max-cost=1', '--json']);
  expect(jsonLines(stdout).at(-1).data.code).toBe('confirmation_required');
  expect((await box.run(['model', 'list', 'local'])).stdout).toMatch(/qwen3-4b +8,192 +\$0 +\$0/);
});

test.each([
  ['QWEN3-4B', ['Qwen3-4B-Instruct-2507-Q4_K_M.gguf']],
  ['maker/tiny/q4/tiny.gguf', ['q4/tiny.gguf']],
  ['https://huggingface.co/maker/tiny/blob/main/tiny.gguf?download=true', ['tiny.gguf']],
  ['hf:maker/big/b-00001-of-00002.gguf', ['b-00001-of-00002.gguf', 'b-00002-of-00002.gguf']],
])('%s names files on the hub', (name, files) => {
  expect(locateWeights(name, undefined).hub.map(({file}) => file)).toEqual(files);
});

test.each(['smollm3-3b', 'HuggingFaceTB/SmolLM3-3B', 'https://huggingface.co/HuggingFaceTB/SmolLM3-3B/'])(
  '%s names a repository of safetensors',
  (name) => expect(locateWeights(name, undefined)).toEqual({repository: 'HuggingFaceTB/SmolLM3-3B'}),
);

test('text comes out as the model wrote it, with its spaces and split characters', () => {
  const tokens = ['git', 'Ġadd', 'Ġ.', "Ġ'", 'Ġ?', 'Ċ', 'Ã', '©', '<tool_call>', '<|im_end|>'];
  const detokenize = exactDetokenizer({
    fileInfo: {metadata: {tokenizer: {ggml: {model: 'gpt2', tokens}}}},
    getTokenAttributes: (token) => ({normal: token < 8, userDefined: token === 8}),
  });
  expect(detokenize([...tokens.keys()])).toBe("git add . ' ?\né<tool_call>");
  expect(detokenize([0, 9], true)).toBe('git<|im_end|>');
});

test('a name that is no model says why', () => {
  const box = sandbox();
  expect(() => locateWeights('gpt', undefined)).toThrow('no model named "gpt"');
  expect(() => locateWeights('~/none.gguf', box.work)).toThrow(`no file ${box.work}/none.gguf`);
  expect(() => locateWeights(box.work, undefined)).toThrow('not a GGUF model');
  expect(() => locateWeights(box.write('a.gguf', 'version https://git-lfs.github.com'), undefined)).toThrow('LFS');
});

test.each([
  ['auto', 'linux-x64', 'linux-x64', false],
  ['vulkan', 'linux-x64', 'linux-x64-vulkan', 'vulkan'],
  ['auto', 'darwin-arm64', 'mac-arm64-metal', 'metal'],
])('%s on %s installs one build', (hardware, machine, build, gpu) => {
  const set = runtimePackages(hardware, machine);
  expect(Object.keys(set.packages)).toEqual(['node-llama-cpp', `@node-llama-cpp/${build}`]);
  expect(set).toMatchObject({gpu, omitOptional: true});
});

test("calls and their results stay in the model's turn", () => {
  const messages = [
    {role: 'user', content: 'List'},
    {role: 'assistant', content: 'Looking.', toolCalls: [{id: 'a', name: 'ls', arguments: '{"path":"."}'}]},
    {role: 'tool', toolCallId: 'a', toolName: 'ls', content: 'note.txt'},
  ];
  const call = {type: 'functionCall', name: 'ls', params: {path: '.'}, result: 'note.txt', startsNewChunk: true};
  expect(historyOf({system: '', messages, tools: []})).toEqual([
    {type: 'user', text: 'List'},
    {type: 'model', response: ['Looking.', call]},
  ]);
});

test.each([
  ['{"command": "ls"}', {command: 'ls'}],
  ['{"command": "ls"}}', {command: 'ls'}],
  ['{"a": {"b": "}"}}}]', {a: {b: '}'}}],
  [String.raw`{"command": "find . -exec grep '\d\\n' {} \;"}}`, {command: String.raw`find . -exec grep '\d\n' {} \;`}],
  ['{"command": "find . -exec rm {}', undefined],
  ['{"a": {"b": 1}', undefined],
])('the arguments in %s are %j', (written, args) => {
  expect(completeArguments(written)).toBe(JSON.stringify(args));
});
