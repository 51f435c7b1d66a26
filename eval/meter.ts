import {once} from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import type {AddressInfo} from 'node:net';
import {text} from 'node:stream/consumers';

export interface Cost {
  steps: number;
  inputTokens: number;
  outputTokens: number;
}

export interface Upstream {
  url: URL;
  key: string | undefined;
  /** The way out of a network namespace. */
  socketPath: string | undefined;
}

export const MOST_STEPS = 8;
/** A small model that repeats itself would otherwise fill its window. */
const MOST_REPLY_TOKENS = 400;

const lastCount = (reply: string, name: RegExp) => Number([...reply.matchAll(name)].at(-1)?.[1] ?? 0);

/** Gives every agent the same sampling and the same length of reply, and has the server report its counts. */
function level(path: string, request: Record<string, unknown>) {
  const {max_completion_tokens, top_p, ...rest} = request;
  if (path.endsWith('/responses')) return {...rest, temperature: 0, max_output_tokens: MOST_REPLY_TOKENS};
  const counts = request.stream ? {stream_options: {include_usage: true}} : {};
  return {...rest, ...counts, temperature: 0, max_tokens: MOST_REPLY_TOKENS};
}

/** Stands between one run of an agent and the model. It counts alike for all agents, and keeps the key from them. */
export async function startMeter({url, key, socketPath}: Upstream) {
  const cost: Cost = {steps: 0, inputTokens: 0, outputTokens: 0};
  const requests: object[] = [];
  let hasAnswered = false;
  const server = http.createServer(async (incoming, response) => {
    const refuse = (status: number, message: string) =>
      response.writeHead(status, {'content-type': 'application/json'}).end(JSON.stringify({error: {message}}));
    const path = incoming.url?.replace(/^\/v1/, '') ?? '';
    const body = await text(incoming).catch(() => '');
    if (!body || !['/chat/completions', '/responses'].includes(path)) return refuse(404, 'Not found.');
    if (cost.steps === MOST_STEPS) return refuse(400, `The evaluation allows ${MOST_STEPS} steps.`);
    cost.steps++;
    const request = level(path, JSON.parse(body));
    requests.push(request);

    const headers = {'content-type': 'application/json', ...(key && {authorization: `Bearer ${key}`})};
    const client = url.protocol === 'https:' ? https : http;
    const onward = client.request(url.href.replace(/\/$/, '') + path, {method: 'POST', headers, socketPath});
    onward.on('error', ({message}) => (response.headersSent ? response.destroy() : refuse(502, message)));
    response.on('close', () => onward.destroy());
    onward.end(JSON.stringify(request)).on('response', (reply) => {
      response.writeHead(reply.statusCode ?? 502, {'content-type': reply.headers['content-type'] ?? ''});
      hasAnswered ||= reply.statusCode === 200;
      let received = '';
      response.on('close', () => {
        cost.inputTokens += lastCount(received, /"(?:prompt|input)_tokens": ?(\d+)/g);
        cost.outputTokens += lastCount(received, /"(?:completion|output)_tokens": ?(\d+)/g);
      });
      reply.on('data', (data) => {
        received += data;
      });
      reply.on('error', () => response.destroy()).pipe(response);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
      return {cost, requests, hasAnswered};
    },
  };
}
