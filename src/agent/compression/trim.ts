import {shorten} from '../../kit/text.ts';
import type {Message} from '../../protocol/messages.ts';
import {requestBytes} from './size.ts';

const OLD_TEXT_LENGTH = 200;

/** Shortens the values inside the JSON, so that it stays JSON. */
function trimArguments(json: string, limit: number): string {
  if (json.length <= limit) return json;
  return JSON.stringify(JSON.parse(json), (_, value) => (typeof value === 'string' ? shorten(value, limit) : value));
}

/** The message with its tool output and arguments cut to `limit`. What people and the model said stays whole. */
export function trimMessage(message: Message, limit = OLD_TEXT_LENGTH): Message {
  if (message.role === 'user') return message;
  if (message.role === 'assistant') {
    const toolCalls = message.toolCalls?.map((call) => ({...call, arguments: trimArguments(call.arguments, limit)}));
    return toolCalls ? {...message, toolCalls} : message;
  }
  const {images, ...result} = message;
  return {...result, content: shorten(message.content, limit)};
}

/** Cuts no deeper than it takes to fit `room` bytes, if any cut can. */
export function trimToFit(messages: readonly Message[], room: number): Message[] {
  let trimmed = [...messages];
  for (let limit = room; requestBytes(trimmed) > room && limit >= OLD_TEXT_LENGTH; limit = Math.floor(limit * 0.7)) {
    trimmed = messages.map((message) => trimMessage(message, limit));
  }
  return trimmed;
}

/** Where the recent part starts: never between a call and its results, and with the last step at least. */
export function startOfRecent(messages: readonly Message[], {room, count}: {room: number; count: number}): number {
  let start = messages.length;
  let size = 0;
  for (let index = messages.length - 1; index >= 0; index--) {
    size += requestBytes(messages.slice(index, index + 1));
    if (messages[index]?.role === 'tool') continue;
    if (start < messages.length && (size > room || messages.length - index > count)) break;
    start = index;
  }
  return start;
}
