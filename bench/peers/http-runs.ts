import {once} from 'node:events';
import {type IncomingMessage, request} from 'node:http';
import {json, text} from 'node:stream/consumers';
import {createParser} from 'eventsource-parser';
import type {Json} from '../../test/support/wire.ts';
import {check} from '../measure.ts';
import {FAKE_KEY} from './contender.ts';

export async function send(url: string, body?: object): Promise<IncomingMessage> {
  const headers = {authorization: `Bearer ${FAKE_KEY}`, 'content-type': 'application/json'};
  const sent = request(url, {method: body ? 'POST' : 'GET', headers});
  const [response] = await once(sent.end(body && JSON.stringify(body)), 'response');
  if (response.statusCode >= 300) throw new Error(`answered ${response.statusCode}: ${await text(response)}`);
  return response;
}

export const post = async (url: string, body: object): Promise<Json> => json(await send(url, body));

export async function readEvents(stream: IncomingMessage, onEvent: (event: Json, id?: string) => void): Promise<void> {
  const parser = createParser({onEvent: ({data, id}) => onEvent(JSON.parse(data), id)});
  for await (const piece of stream.setEncoding('utf8')) parser.feed(piece);
}

/** A run through `/v1/runs`, which Hermes Agent has too, though without ids on its events. */
export async function followRun(url: string, onText: (text: string) => void): Promise<void> {
  const {run_id} = await post(`${url}/v1/runs`, {input: 'Count'});
  let [count, last] = [0, ''];
  await readEvents(await send(`${url}/v1/runs/${run_id}/events`), ({event, delta}, id) => {
    count++;
    check(!id || Number(id) === count, `event ${id} came in place of ${count}`);
    last = event;
    if (delta) onText(delta);
  });
  check(last === 'run.completed', `a run ended with ${last}`);
}
