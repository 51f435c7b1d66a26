import {BYTES_PER_TOKEN, requestBytes, sizeOfText} from '../agent/compression/size.ts';
import type {Message} from '../protocol/messages.ts';
import type {Entry} from '../protocol/sessions.ts';
import {lastPrefix} from './prefix.ts';
import type {Session} from './session.ts';
import {compressionSettings} from './settings.ts';

/** Below this, compressing at half the window would leave too little to work in. */
const LARGE_WINDOW = 512_000;
const SMALL_WINDOW_THRESHOLD = 0.75;

/** The tokens at which to compress; the rest of the window is for the reply. Undefined while the window is unknown. */
export function tokenLimit(session: Session): number | undefined {
  const window = session.contextWindow;
  if (window === undefined) return undefined;
  const threshold = Math.min(0.95, session.services.profile.get(compressionSettings.threshold));
  return Math.floor(window * (window < LARGE_WINDOW ? Math.max(threshold, SMALL_WINDOW_THRESHOLD) : threshold));
}

/** The size of the next request: what the provider last counted plus what came since, unless our own estimate is higher. */
export function measureContext({entries}: Session, messages: readonly Message[]): {tokens: number; prefixSize: number} {
  const {system = '', tools = []} = lastPrefix(entries) ?? {};
  const prefixSize = sizeOfText(system + JSON.stringify(tools));
  let counted = 0;
  for (let index = entries.length - 1, entry = entries[index]; entry; entry = entries[--index]) {
    if (entry.kind === 'message') counted += requestBytes([entry.message]) / BYTES_PER_TOKEN;
    const known = contextTokensAt(entry);
    if (known === undefined) continue;
    counted += known;
    break;
  }
  return {prefixSize, tokens: Math.ceil(Math.max(counted, (prefixSize + requestBytes(messages)) / BYTES_PER_TOKEN))};
}

/** The size of the conversation at an entry that records one. */
export function contextTokensAt(entry: Entry): number | undefined {
  if (entry.kind === 'compression') return entry.tokens;
  if (entry.kind !== 'usage' || (entry.purpose ?? 'chat') !== 'chat') return undefined;
  return entry.usage.inputTokens + entry.usage.outputTokens - entry.usage.reasoningTokens;
}
