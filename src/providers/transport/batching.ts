import type {Socket} from 'node:net';

/** A short reply is never held up. */
const PIECES_AT_ONCE = 50;
const FAST_GAP_MS = 8;
/** Half of the chat's tick, so that the rests do not show. */
const REST_MS = 25;

/**
 * Waking for each packet of a very fast stream costs more CPU than showing the text does. So the
 * socket rests between reads, and the packets wait in the kernel. Call the result for each that arrives.
 */
export function batchReads(socket: Socket, isOver: () => boolean) {
  const start = performance.now();
  let pieces = 0;
  let isResting = false;

  function rest() {
    if (isOver()) return;
    socket.pause();
    setTimeout(() => {
      isResting = false;
      socket.resume();
    }, REST_MS);
  }

  return () => {
    if (++pieces < PIECES_AT_ONCE || isResting || performance.now() - start > pieces * FAST_GAP_MS) return;
    isResting = true;
    // By then, all that was waiting has been read.
    setImmediate(rest);
  };
}
