import {formatBytes} from '../kit/amounts.ts';
import {groupDigits} from '../kit/text.ts';
import {ProviderError} from '../protocol/errors.ts';
import type {Draft, Emit} from './adapter.ts';
import type {ResponseBody} from './transport/http.ts';

// Each is several times what any model may write, so only a server that never stops gets there.
const MAX_CHARACTERS = 10_000_000;
const MAX_STREAM_LENGTH = 256 * 2 ** 20;
const MAX_CALLS = 1000;

/** As a bad request it is not tried again, which would only bring as much once more. */
const tooLong = (amount: string) =>
  new ProviderError('bad_request', `Its reply has more than ${amount}.`, {
    suggestion: 'The model may be repeating itself. Set model.max_tokens to stop it sooner.',
  });

function checkCharacters(count: number): void {
  if (count > MAX_CHARACTERS) throw tooLong(`${groupDigits(MAX_CHARACTERS)} characters`);
}

export function checkCallCount(count: number): void {
  if (count > MAX_CALLS) throw tooLong(`${groupDigits(MAX_CALLS)} tool calls`);
}

export function limitText(emit: Emit): Emit {
  let count = 0;
  return (event) => {
    count += event.text.length;
    checkCharacters(count);
    emit(event);
  };
}

/** Bounds whatever a reader keeps without showing it, such as arguments and signatures. */
export function limitStream(read: ResponseBody): ResponseBody {
  let length = 0;
  return (take) =>
    read((text) => {
      length += text.length;
      if (length > MAX_STREAM_LENGTH) throw tooLong(`${formatBytes(MAX_STREAM_LENGTH, {binary: true})}`);
      return take(text);
    });
}

export function checkDraft(draft: Draft): Draft {
  const {content, reasoning, calls} = draft;
  checkCallCount(calls.length);
  checkCharacters(calls.reduce((sum, call) => sum + call.arguments.length, content.length + reasoning.length));
  return draft;
}
