import {PassThrough, Writable} from 'node:stream';
import {graphemes} from 'hermes/shared';
import {hang, stripAnsi, visibleWidth} from '../render/wrap.ts';
import type {Key} from '../terminal/keys.ts';
import type {Frame} from '../terminal/live-region.ts';

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: Inquirer moves the cursor with these
const MOVEMENT = /\x1b\[[\d;?]*[A-Za-ln-z]/g;
const CARET = /(?:\x1b\[(\d+)A)?\x1b\[(\d+)G$/;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: Inquirer moves the cursor with these

/** Readline knows only the classic encoding of keys. */
function classic({name, data}: Key): string {
  if (name === 'paste')
    return stripAnsi(data)
      .replace(/\p{Cc}+/gu, ' ')
      .trim();
  const letter = /^ctrl\+([a-z])$/.exec(name)?.[1];
  if (letter) return 'cdjz'.includes(letter) ? '' : String.fromCharCode(letter.charCodeAt(0) - 96);
  return name.endsWith('enter') ? (name === 'enter' ? '\r' : '') : data;
}

/**
 * Streams for an Inquirer prompt that keep what it draws instead of showing it. The live region shows it,
 * so a prompt survives a resize, and other output can pass above it.
 */
export class PromptPane {
  readonly #input = new PassThrough();
  readonly #changed: () => void;
  #lines: string[] = [];
  #caret: Frame['caret'];

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  get input(): PassThrough {
    return this.#input;
  }

  /** A new one each time, since a prompt ends its output. So wide that Inquirer never wraps. */
  get output(): Writable {
    const write = (chunk: Buffer, _: unknown, done: () => void) => {
      this.#draw(chunk.toString());
      done();
    };
    return Object.assign(new Writable({write}), {columns: 100_000});
  }

  press(key: Key): void {
    this.#input.write(classic(key));
  }

  frame(width: number): Frame {
    let caret: Frame['caret'];
    const lines: string[] = [];
    for (const [row, line] of this.#lines.entries()) {
      if (row !== this.#caret?.row) {
        const indent = visibleWidth(line) > width ? '  ' : '';
        lines.push(...hang('', line, width - indent.length, indent));
        continue;
      }
      const rows = visibleWidth(line) < width ? [line] : cut(stripAnsi(line), width);
      caret = {row: lines.length, column: this.#caret.column};
      for (const full of rows.slice(0, -1)) {
        if (caret.column < visibleWidth(full)) break;
        caret = {row: caret.row + 1, column: caret.column - visibleWidth(full)};
      }
      lines.push(...rows);
    }
    return {lines, caret};
  }

  /** Inquirer writes a whole prompt at once, or only a move of the cursor. */
  #draw(written: string): void {
    const text = written.replace(MOVEMENT, '');
    const [, rowsUp = 0, column] = CARET.exec(written) ?? [];
    if (text.trim()) {
      this.#lines = text.split('\n');
      const isTyping = !written.includes('\x1b[?25l');
      this.#caret = isTyping ? {row: this.#lines.length - 1 - Number(rowsUp), column: 0} : undefined;
    }
    if (this.#caret && column) this.#caret.column = Number(column) - 1;
    this.#changed();
  }
}

function cut(text: string, width: number): string[] {
  const rows: string[] = [];
  let [row, used] = ['', 0];
  for (const grapheme of graphemes(text)) {
    const cells = visibleWidth(grapheme);
    if (used + cells > width) {
      rows.push(row);
      [row, used] = ['', 0];
    }
    [row, used] = [row + grapheme, used + cells];
  }
  return [...rows, row];
}
