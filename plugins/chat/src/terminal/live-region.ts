import {stripVTControlCharacters} from 'node:util';
import {displayWidth} from 'hermes/shared';

export interface Frame {
  /** Each is narrower than the screen. */
  lines: string[];
  /** Where the real cursor rests, so that an input method opens there. Without it the cursor is hidden. */
  caret?: {row: number; column: number} | undefined;
}

interface Output {
  columns: number;
  rows: number;
  write(text: string): unknown;
}

const CSI = '\x1b[';
const ERASE_LINE_END = `${CSI}K`;
const ERASE_BELOW = `${CSI}J`;
const up = (rows: number) => (rows > 0 ? `${CSI}${rows}A` : '');

/** The few lines under the transcript that repaint. Whatever is printed above them is never touched again. */
export class LiveRegion {
  readonly #output: Output;
  #lines: string[] = [];
  #cursor = {row: 0, column: 0};
  #showsCursor = true;
  #size: {columns: number; rows: number};

  constructor(output: Output) {
    this.#output = output;
    this.#size = {columns: output.columns, rows: output.rows};
  }

  /** Adds `printed` to the transcript and shows `frame` below it. Writes only what has changed. */
  paint(frame: Frame, printed: readonly string[] = []): void {
    const {columns, rows} = this.#output;
    const {lines, caret} = fit(frame, rows || 24);
    const cursor = caret ?? {row: lines.length - 1, column: 0};
    const wasResized = columns !== this.#size.columns || rows !== this.#size.rows;

    let body = '';
    if (wasResized || printed.length > 0) {
      // Erasing from the top left corner would make some terminals copy the screen into their scrollback.
      body = `${up(this.#rowsAboveCursor(columns))}\r${ERASE_LINE_END}${CSI}C${ERASE_BELOW}\r`;
      for (const line of printed) body += `${line}\r\n`;
      this.#lines = [];
      this.#cursor = {row: 0, column: 0};
    }
    const changes = this.#changeTo(lines);
    const hasMoved = cursor.row !== this.#cursor.row || cursor.column !== this.#cursor.column;
    if (!body && !changes && !hasMoved && this.#showsCursor === Boolean(caret)) return;

    // Without wrapping, a line that the terminal measures wider than we do cannot shift the rows.
    body += `${CSI}?7l${changes}${CSI}?7h${this.#moveTo(cursor.row)}`;
    if (cursor.column > 0) body += `${CSI}${cursor.column}C`;
    this.#output.write(`${CSI}?2026h${CSI}?25l${body}${caret ? `${CSI}?25h` : ''}${CSI}?2026l`);
    this.#cursor = cursor;
    this.#showsCursor = Boolean(caret);
    this.#size = {columns, rows};
  }

  /** Leaves the cursor visible, at the end of the transcript. */
  clear(printed: readonly string[] = []): void {
    this.paint({lines: [''], caret: {row: 0, column: 0}}, printed);
  }

  /** Starts at the top of an empty screen. What was there moves into the scrollback. */
  newPage(): void {
    this.clear();
    this.#output.write(`${'\n'.repeat(Math.max(0, this.#output.rows - 1))}${CSI}H`);
  }

  #changeTo(lines: string[]): string {
    let text = '';
    for (const [row, line] of lines.entries()) {
      if (line !== this.#lines[row]) text += `${this.#moveTo(row)}${ERASE_LINE_END}${line}`;
    }
    if (lines.length < this.#lines.length) text += this.#moveTo(lines.length) + ERASE_BELOW;
    this.#lines = lines;
    return text;
  }

  /** Line feeds move down, since they scroll at the bottom of the screen. */
  #moveTo(row: number): string {
    const distance = row - this.#cursor.row;
    this.#cursor = {row, column: 0};
    return `\r${distance > 0 ? '\n'.repeat(distance) : up(-distance)}`;
  }

  /** A terminal that has become narrower has folded our lines. */
  #rowsAboveCursor(columns: number): number {
    const {row, column} = this.#cursor;
    if (!columns || columns >= this.#size.columns) return row;
    const rowsOf = (line: string) => Math.ceil(displayWidth(stripVTControlCharacters(line)) / columns) || 1;
    return this.#lines.slice(0, row).reduce((sum, line) => sum + rowsOf(line), Math.floor(column / columns));
  }
}

/** Rows that have left the top of the screen could never be erased, so a frame must fit on it. */
function fit({lines, caret}: Frame, rows: number): Frame {
  const room = Math.max(1, rows - 1);
  const start = Math.max(0, Math.min(lines.length - room, caret?.row ?? lines.length));
  return {lines: lines.slice(start, start + room), caret: caret && {...caret, row: caret.row - start}};
}
