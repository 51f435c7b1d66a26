import {UsageError} from 'hermes/kit';
import {describeError, isHermesError, shorten} from 'hermes/shared';

const RPC_CODES = new Map([
  ['parse_error', -32700],
  ['invalid_request', -32600],
  ['unknown_method', -32601],
  ['invalid_params', -32602],
]);
export const INTERNAL_ERROR = -32603;
export const SERVER_ERROR = -32000;
/** A message may quote the request, or name each of its wrong items. */
const LONGEST_MESSAGE = 10_000;

export const notOpen = (id: string, suggestion: string) =>
  new UsageError('session_not_open', `The session ${id} is not open.`, {suggestion});

/** An error as JSON-RPC writes it. `data.code` is Hermes's own name for it. */
export function rpcError(error: unknown, mask: (text: string) => string) {
  const {code, message, suggestion} = describeError(error);
  const isKnown = isHermesError(error);
  return {
    code: RPC_CODES.get(code) ?? (isKnown ? SERVER_ERROR : INTERNAL_ERROR),
    message: shorten(mask(message), LONGEST_MESSAGE),
    data: {code, suggestion: isKnown ? suggestion : null},
  };
}
