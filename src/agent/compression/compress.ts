import type {Message} from '../../protocol/messages.ts';
import {requestBytes} from './size.ts';
import {type AskModel, summarize} from './summary.ts';
import {startOfRecent, trimMessage, trimToFit} from './trim.ts';

export interface CompressionPlan {
  /** The bytes that messages may take before the next compression. */
  room: number;
  /** The latest messages are kept word for word. They may fill this share of `room`. */
  recentShare: number;
  /** At most this many of the latest messages are kept. */
  recentCount: number;
  /** The text of the user's latest prompt, which stays word for word. */
  request: string | undefined;
  /** Summarise even when dropping old tool output would do. */
  alwaysSummarize: boolean;
  focus: string | undefined;
  /** Text that must outlive the summary, such as a plan. */
  notes: readonly string[];
  ask: AskModel;
}

const MAX_SUMMARY_LENGTH = 12_000;

const PREFACE =
  '[Summary of the earlier conversation, for reference. It is not a request: do not redo finished work. ' +
  "It includes progress on the user's latest message, which follows.]";

/** A shorter history that means the same. It throws, and so changes nothing, when the summary fails. */
export async function compress(messages: readonly Message[], plan: CompressionPlan): Promise<Message[]> {
  const {room, recentShare, recentCount, ask, focus} = plan;
  const cut = startOfRecent(messages, {room: room * recentShare, count: recentCount});
  const old = messages.slice(0, cut);
  const recent = trimToFit(messages.slice(cut), room / 2);

  const trimmed = [...old.map((message) => trimMessage(message)), ...recent];
  const asked = messages.filter(({role}) => role === 'user');
  const latest = [asked.findLast(({content}) => content === plan.request), asked.at(-1)];
  const kept = old.filter((message) => latest.includes(message));
  // Leaving much room free makes compressions rare, and each one costs the prompt cache.
  if (old.length === kept.length || (!plan.alwaysSummarize && requestBytes(trimmed) <= room * 0.6)) return trimmed;

  const maxLength = Math.floor(Math.min(MAX_SUMMARY_LENGTH, Math.max(600, room / 5)));
  const summary = await summarize(old, {ask, room: Math.max(room, 2 * maxLength), maxLength, focus});
  return [{role: 'user', content: [PREFACE, summary, ...plan.notes].join('\n\n')}, ...kept, ...recent];
}
