import type {IncomingMessage} from 'node:http';
import {HermesError} from '../../protocol/errors.ts';
import {formatBytes} from '../amounts.ts';
import {decodeText} from '../encoding.ts';
import {type HttpRequest, httpRequest} from '../http-client.ts';
import type {Profile} from '../profile.ts';
import {readAtMost} from '../streams.ts';
import {backOffMs, pause, retryAfterMs} from '../timers.ts';
import type {FetchOptions} from './download.ts';

/** A file on a model hub. */
export interface Source {
  profile: Profile;
  url: string;
  token: string | undefined;
}

export type SourceOptions = Omit<FetchOptions, 'onProgress'>;

const BUSY = [429, 502, 503, 504];
/** The hub counts requests in windows of five minutes, so this outlasts two of them. */
const PATIENCE_MS = 660_000;
const LARGEST_TEXT = 64e6;

/** Sends a request, and sends it again for as long as the server only says that it is busy. */
export async function requestSource(
  {profile, url, token}: Source,
  {signal, report}: SourceOptions,
  request: Pick<HttpRequest, 'method' | 'headers' | 'onRedirect'> = {},
): Promise<IncomingMessage> {
  for (let attempt = 0, waited = 0; ; attempt++) {
    const response = await httpRequest(url, {...request, profile, signal, token});
    if (!BUSY.includes(response.statusCode ?? 0)) return response;
    // A wait of nothing would never use up the patience.
    const waitMs = retryAfterMs(response.headers['retry-after']) || backOffMs(1000, attempt);
    waited += waitMs;
    if (waited > PATIENCE_MS) return response;
    response.destroy();
    report(`${new URL(url).host} is busy (${response.statusCode}). Trying again in ${Math.round(waitMs / 1000)} s.`);
    await pause(waitMs, signal);
  }
}

export function refusal({url}: Source, {statusCode: status = 0}: IncomingMessage): HermesError {
  const {host, pathname} = new URL(url);
  const message = `${host} answered ${status} for ${decodeURI(pathname)}.`;
  if (![401, 403, 404, 451].includes(status)) {
    return new HermesError('download_failed', message, {suggestion: 'Try again later.'});
  }
  const access = status === 404 ? '' : ' If it is private or gated, get access on its page and set HF_TOKEN.';
  return new HermesError('download_refused', message, {
    suggestion: `Check the names of the repository and the file.${access}`,
  });
}

export async function readText(source: Source, options: SourceOptions): Promise<string | undefined> {
  const response = await requestSource(source, options);
  if (response.statusCode !== 200) {
    response.destroy();
    if (response.statusCode === 404) return undefined;
    throw refusal(source, response);
  }
  const bytes = await readAtMost(response, LARGEST_TEXT).catch((cause) => {
    options.signal.throwIfAborted();
    throw new HermesError('download_failed', `The download of ${source.url} broke off.`, {
      suggestion: 'Run the command again.',
      cause,
    });
  });
  if (bytes) return decodeText(bytes);
  throw new HermesError('download_failed', `${source.url} is larger than ${formatBytes(LARGEST_TEXT)}.`);
}
