import {HermesError} from 'hermes/kit';
import {formatBytes} from 'hermes/shared';

export const MAX_MESSAGE_BYTES = 10_000_000;
/** A run cannot wait for its reader, so a client that falls further behind than this is dropped. */
export const MAX_UNREAD_BYTES = 16_000_000;
export const MAX_OPEN_REQUESTS = 1000;

export function slowReader(): HermesError {
  return new HermesError('slow_reader', `The client left more than ${formatBytes(MAX_UNREAD_BYTES)} unread.`, {
    suggestion: 'Keep reading while you wait for an answer. The sessions are saved, and can be resumed.',
  });
}
