import {describe, expect, test} from 'vitest';
import {chunk} from '../support/openai-wire.ts';
import {failureOf, KEY, refusal, scripted} from './support.ts';

const AT_ONCE = {headers: {'retry-after': '0'}};
const page = '<!DOCTYPE html><html><head><title>Sign in</title></head><body>…</body></html>';

describe('kinds of failure', () => {
  test.each([
    ['authentication', 1, 'Incorrect API key', refusal(401, 'Incorrect API key')],
    ['authentication', 1, 'API key not valid', {status: 400, body: [{error: {message: 'API key not valid.'}}]}],
    ['model_missing', 1, 'test-model', {status: 404, body: {error: "model 'x' not found"}}],
    ['model_missing', 1, 'valid model ID', refusal(400, 'x is not a valid model ID')],
    ['bad_request', 1, 'HTTP 404', {status: 404, body: '404 page not found'}],
    ['rate_limit', 2, 'Slow down', refusal(429, 'Slow down', AT_ONCE)],
    [
      'rate_limit',
      2,
      'quota',
      {status: 429, body: {error: {message: 'You exceeded your quota', details: [{retryDelay: '0s'}]}}},
    ],
    [
      'rate_limit',
      1,
      /resets in 10m, at \d{4}-\d\d-\d\d \d\d:\d\d\./,
      refusal(429, 'Slow down', {headers: {'retry-after': '600'}}),
    ],
    [
      'rate_limit',
      1,
      '2099-01-01 00:00',
      refusal(429, 'Slow', {headers: {'retry-after': 'Thu, 01 Jan 2099 00:00:30 GMT'}}),
    ],
    ['quota', 1, 'monthly limit', refusal(429, 'Your monthly limit is reached')],
    ['quota', 1, 'No', {status: 429, body: {error: {message: 'No', code: 'insufficient_quota'}}}],
    ['quota', 1, 'credit balance', refusal(400, 'Your credit balance is too low')],
    ['context_overflow', 1, 'too long', refusal(400, 'prompt is too long: 210000 tokens > 200000 maximum')],
    ['context_overflow', 1, 'context size', refusal(500, 'the request exceeds the available context size')],
    ['server_error', 2, 'a web page titled "Sign in"', {status: 502, body: page, ...AT_ONCE}],
    ['bad_request', 1, 'a web page titled "Sign in"', {status: 200, body: page}],
    ['server_error', 2, 'Overloaded', refusal(529, 'Overloaded', AT_ONCE)],
    [
      'context_overflow',
      1,
      'length exceeded',
      {frames: [{choices: null, error_type: '400', error_message: 'context length exceeded'}]},
    ],
    ['quota', 1, 'AllocationQuota', {frames: ['event:error\ndata:{"code":"Throttling.AllocationQuota"}\n\n']}],
    [
      'server_error',
      2,
      'Overloaded',
      {frames: [chunk({content: 'a'}), {type: 'error', error: {type: 'overloaded_error', message: 'Overloaded'}}]},
    ],
    ['bad_request', 1, 'Bad', {frames: ['error: {"code":400,"message":"Bad"}\n\n']}],
    ['authentication', 1, 'No entry', {status: 200, body: {error: {code: 401, message: 'No entry'}}}],
  ])('%s after %i request(s): %s', async (code, requests, said, reply) => {
    const {ask, server} = await scripted(() => reply, {agent: {api_max_retries: 1}});
    const error = await failureOf(ask());
    expect(error).toMatchObject({
      code,
      exitCode: 1,
      message: expect.stringMatching(said),
      suggestion: expect.any(String),
    });
    expect(error.message).toContain(server.url);
    expect(server.requests).toHaveLength(requests);
  });

  test('a message never holds the key or a control character', async () => {
    const {ask} = await scripted(() => refusal(500, `\x1b[2J${KEY} ${'x'.repeat(485)}${KEY}`, AT_ONCE), {
      agent: {api_max_retries: 1},
    });
    const events = [];
    const error = await failureOf(ask({events}));
    for (const {message, cause} of [error, events[0].error]) {
      expect(message).toContain('***');
      expect(`${message}${cause}`).not.toMatch(/fake|\x1b/);
    }
  });

  test('an endless error body or frame is cut short', async () => {
    const megabyte = 'x'.repeat(2 ** 20);
    const {ask} = await scripted([
      {status: 400, body: megabyte},
      {frames: ['data: ', ...Array(17).fill(megabyte)], ending: 'hang'},
    ]);
    expect((await failureOf(ask())).message.length).toBeLessThan(700);
    expect((await failureOf(ask())).message).toContain('more than 16 MiB');
  });
});

describe('waiting', () => {
  test('Retry-After sets the pause, and mixed failures share one budget', async () => {
    const script = [
      refusal(429, 'Slow', {headers: {'retry-after': '0.02'}}),
      refusal(503, 'Busy', {headers: {'retry-after-ms': '5'}}),
      'ok',
    ];
    const {events} = await (await scripted(script, {agent: {api_max_retries: 2}})).ask();
    expect(events).toMatchObject([
      {type: 'retry', attempt: 1, delayMs: 20, error: {code: 'rate_limit'}},
      {type: 'retry', attempt: 2, delayMs: 5, error: {code: 'server_error'}},
      {type: 'text'},
    ]);
    expect((await failureOf((await scripted(script, {agent: {api_max_retries: 1}})).ask())).code).toBe('server_error');
  });

  test.each([
    ['a pause', refusal(429, 'Slow', {headers: {'retry-after': '59'}})],
    ['a stream', {frames: [chunk({content: 'a'})], ending: 'hang'}],
  ])('an abort ends %s with its reason', async (_name, reply) => {
    const {ask, server} = await scripted([reply, 'ok'], {agent: {api_max_retries: 3}});
    const controller = new AbortController();
    const events = [];
    const failure = failureOf(ask({signal: controller.signal, events}));
    await expect.poll(() => events.length).toBe(1);
    controller.abort('stop');
    expect(await failure).toBe('stop');
    expect(server.requests).toHaveLength(1);
  });

  test.each([
    ['before the headers', () => new Promise(() => {})],
    ['in the stream', {frames: [chunk({content: 'a'})], ending: 'hang'}],
  ])('silence %s is a timeout', async (_name, reply) => {
    const {ask} = await scripted([reply], {agent: {api_timeout: 0.1}});
    expect(await failureOf(ask())).toMatchObject({
      code: 'timeout',
      suggestion: expect.stringContaining('agent.api_timeout'),
    });
  });

  test('a slow reply may outlast both timeouts while it keeps coming', async () => {
    const {ask} = await scripted([{text: Array(30).fill('a'), gapMs: 80}], {
      agent: {api_timeout: 2, api_connect_timeout: 2},
    });
    expect((await ask()).text).toHaveLength(30);
  });
});
