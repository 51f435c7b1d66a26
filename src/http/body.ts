import type {HonoRequest} from 'hono';
import {readAtMost} from '../kit/streams.ts';
import {HermesError} from '../protocol/errors.ts';

/** Hono's own limit cannot copy Node's requests, and so fails on every body of unstated length. */
export async function limitBody(request: HonoRequest, maxSize: number): Promise<void> {
  const tooLarge = () => new HermesError('body_too_large', `The request is larger than ${maxSize} bytes.`);
  if (Number(request.header('content-length') ?? 0) > maxSize) throw tooLarge();
  if (!request.header('transfer-encoding') || !request.raw.body) return;

  const {url, method, headers} = request.raw;
  const body = await readAtMost(request.raw.body.values({preventCancel: true}), maxSize);
  if (!body) throw tooLarge();
  request.raw = new Request(url, {method, headers, body});
}
