import {errorMessage} from 'hermes/shared';
import type {Board} from '../board/board.ts';
import {followBoard, isOutage, Refresher} from './follow.ts';
import {fit} from './terminal.ts';

const OPEN_SCREEN = '\x1b[?1049h\x1b[?25l';
const CLOSE_SCREEN = '\x1b[?25h\x1b[?1049l';
const RETRY_MS = 1000;

export interface WatchedBoard {
  signal: AbortSignal;
  /** Takes over this terminal. Without one, each new state goes to `print`. */
  screen: NodeJS.WriteStream | undefined;
  draw(height: number | undefined): Promise<string[]>;
  print(text: string): void;
  warn(text: string): void;
}

/** Shows the board again whenever it changes, until the signal fires. */
export async function watchBoard(board: Board, {signal, screen, draw, print, warn}: WatchedBoard): Promise<void> {
  const failure = new AbortController();
  let lines: string[] = [];
  let last = '';

  function paint(footer: string): void {
    if (!screen) return;
    const rows = [...lines, '', fit(footer, (screen.columns || 80) - 1)];
    screen.write(`\x1b[H${rows.map((row) => `\x1b[2K${row}`).join('\n')}\x1b[J`);
  }
  const refresher = new Refresher(async () => {
    try {
      lines = await draw(screen && Math.max(1, screen.rows - 2));
      paint(`Watching ${board.location.slug}. Ctrl+C quits.`);
      const text = lines.join('\n');
      if (!screen && text !== last) print(text);
      last = text;
    } catch (error) {
      if (isOutage(board, error)) setTimeout(refresher.request, RETRY_MS).unref();
      else failure.abort(error);
    }
  }, 100);
  function onOutage(error: Error): void {
    if (screen) paint(errorMessage(error));
    else warn(errorMessage(error));
    refresher.request();
  }

  screen?.on('resize', refresher.request).write(OPEN_SCREEN);
  try {
    await followBoard(board, {
      signal: AbortSignal.any([signal, failure.signal]),
      onChange: refresher.request,
      onOutage,
    });
    failure.signal.throwIfAborted();
  } finally {
    await refresher.stop();
    screen?.off('resize', refresher.request).write(CLOSE_SCREEN);
  }
}
