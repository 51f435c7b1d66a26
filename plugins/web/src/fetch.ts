import {HermesError, loadDownloads, type Resolver, type ToolContext, timerMs} from 'hermes/kit';
import {loadHttpClient, readStart} from 'hermes/shared';
import {webSettings} from './settings.ts';

export type WebContext = Pick<ToolContext, 'profile' | 'signal' | 'mask' | 'outputLimit'> & {resolve?: Resolver};

export interface Fetched {
  /** After redirects. */
  url: string;
  status: number;
  contentType: string;
  bytes: Buffer;
  isCut: boolean;
}

interface Request {
  headers?: Record<string, string>;
  body?: string;
  /** For an address that the user configured: it may be private, and must not hand its key on by a redirect. */
  isTrusted?: boolean;
}

/** One exchange, within the limits of time and size. The size counts what comes out of compression. */
export async function fetchPage(
  address: string,
  {headers, body, isTrusted}: Request,
  context: WebContext,
): Promise<Fetched> {
  const {locate} = await loadDownloads();
  const {decompressed, httpRequest} = await loadHttpClient();
  const {profile} = context;
  const seconds = profile.get(webSettings.timeout);
  const maxBytes = profile.get(webSettings.maxBytes);
  const deadline = AbortSignal.timeout(timerMs(seconds));
  let url = address;
  try {
    const response = await httpRequest(address, {
      profile,
      signal: AbortSignal.any([context.signal, deadline]),
      method: body === undefined ? 'GET' : 'POST',
      body,
      headers: {'user-agent': 'Mozilla/5.0 (compatible; Hermes)', 'accept-encoding': 'gzip, br', ...headers},
      async admit(next, isProxied) {
        url = next.href;
        if (isTrusted && next.origin !== new URL(address).origin)
          throw new HermesError('web_failed', `It redirects to another site, ${next.host}.`);
        if (isTrusted) return undefined;
        const place = await locate(next, profile, context.resolve).catch((cause: unknown) => {
          // Behind a proxy, only the proxy may be able to resolve outside names.
          if (!isProxied) throw new HermesError('unreachable', `There is no host named ${next.hostname}.`, {cause});
        });
        if (!place?.isForbidden) return place?.addresses;
        throw new HermesError(
          'private_address',
          `${next.host} is a private address. The user can list it in security.allowed_private_hosts.`,
        );
      },
    });
    const content = await readStart(decompressed(response), maxBytes);
    response.destroy();
    const contentType = response.headers['content-type'] ?? '';
    return {url, status: response.statusCode ?? 0, contentType, ...content};
  } catch (error) {
    throw deadline.aborted ? new HermesError('timeout', `${new URL(url).host} took more than ${seconds} s.`) : error;
  }
}
