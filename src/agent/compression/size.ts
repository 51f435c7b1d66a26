import type {Message} from '../../protocol/messages.ts';

export const BYTES_PER_TOKEN = 4;
const MESSAGE_OVERHEAD = 40;
const IMAGE_BYTES = 1500 * BYTES_PER_TOKEN;

/** In UTF-8 bytes, which follow tokens far better than characters do: a Chinese character is most of a token. */
export const sizeOfText = (text: string) => Buffer.byteLength(text);

function sizeOfOne(message: Message): number {
  const extras =
    message.role === 'assistant'
      ? (message.toolCalls ?? []).reduce((size, call) => size + sizeOfText(call.arguments) + 2 * MESSAGE_OVERHEAD, 0)
      : (message.images?.length ?? 0) * IMAGE_BYTES;
  return MESSAGE_OVERHEAD + sizeOfText(message.content) + extras;
}

/** About how many bytes of a request these messages take. */
export function requestBytes(messages: readonly Message[]): number {
  return messages.reduce((size, message) => size + sizeOfOne(message), 0);
}
