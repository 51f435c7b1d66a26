import {expect, test} from 'vitest';
import {open, refusal, scripted, TOOL} from './support.ts';

const OTHER = {...TOOL, name: 'terminal'};
const guided = (guidance) => ({tools: [TOOL, OTHER], guidance: {callable: [], maxTokens: 200, ...guidance}});

test('model.small holds for a server of your own, which is then asked not to think', async () => {
  const {model, ask, bodies} = await scripted(['Hi'], {small: true});
  await ask();
  expect([model.isSmall, bodies()[0].reasoning_effort]).toEqual([true, 'none']);
  const hosted = await open({model: {provider: 'deepseek', default: 'deepseek-chat', api_key: 'fake', small: true}});
  expect(hosted.model.isSmall).toBe(false);
});

test.each([
  [
    'chat_completions',
    {
      max_tokens: 200,
      response_format: {json_schema: {schema: {anyOf: [{properties: {name: {const: TOOL.name}}}]}}},
      chat_template_kwargs: {enable_thinking: false},
    },
    'none',
  ],
  ['anthropic_messages', {max_tokens: 200, tool_choice: {type: 'any'}}, {type: 'none'}],
  ['codex_responses', {max_output_tokens: 200, tool_choice: 'required'}, 'none'],
])('guidance reaches a request in %s', async (api_mode, expected, none) => {
  const {ask, bodies} = await scripted(() => 'Hi', {api_mode});
  await ask(guided({callable: [TOOL.name], mustCall: true}));
  await ask(guided());
  await ask({tools: [TOOL]});
  const [mustCall, mayNotCall, plain] = bodies();
  expect(mustCall).toMatchObject({...expected, temperature: 0, tools: [{}]});
  expect(mayNotCall.tool_choice).toEqual(none);
  for (const name of ['temperature', 'tool_choice', 'chat_template_kwargs']) expect(plain).not.toHaveProperty(name);
});

test.each(['tool_choice', 'chat_template_kwargs', 'temperature', 'max_tokens'])(
  'a server that refuses %s is asked again without it',
  async (name) => {
    const {ask} = await scripted(({body}) => (name in body ? refusal(400, `Unsupported parameter: ${name}`) : 'Hi'));
    expect((await ask(guided())).text).toBe('Hi');
  },
);

test('a forced call that comes as JSON is a call, also after a real one', async () => {
  const written = '{"name": "terminal", "arguments": {}}';
  const {ask} = await scripted([{calls: [{name: 'terminal', args: {}}]}, written, written], {small: true});
  await ask(guided({callable: ['terminal']}));
  expect((await ask(guided({callable: ['terminal'], mustCall: true}))).finish).toBe('tool_calls');
  expect((await ask(guided({callable: ['terminal']}))).finish).toBe('stop');
});

test('a server that refuses the schema of a forced call is asked with tool_choice', async () => {
  const {ask, bodies} = await scripted(({body}) => (body.response_format ? refusal(400, 'No response_format') : 'Hi'));
  expect((await ask(guided({callable: ['terminal'], mustCall: true}))).text).toBe('Hi');
  expect(bodies()[1].tool_choice).toBe('required');
});

test('a written call runs only for a tool that may be called', async () => {
  const {ask} = await scripted(() => '{"name": "terminal", "arguments": {}}', {small: true});
  expect((await ask(guided({callable: ['read_file']}))).finish).toBe('stop');
  expect((await ask(guided({callable: ['terminal']}))).finish).toBe('tool_calls');
});
