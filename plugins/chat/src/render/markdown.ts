import {inert} from 'hermes/kit';
import {head, tail} from 'hermes/shared';
import type {Theme} from '../skins/index.ts';
import {type Block, type OpenItems, readBlock} from './block.ts';
import {type Fence, openFence} from './fence.ts';
import {Table} from './table.ts';
import {hang, visibleWidth, wrap} from './wrap.ts';

/** A longer line of prose is rendered in parts, which bounds the work for each. */
const LONGEST_PART = 4000;
const PENDING_ROWS = 8;

/** Where to cut a long line: after a sentence, else after a word. It depends on the text alone. */
function firstPart(text: string): string {
  const most = head(text, LONGEST_PART);
  const cut = [most.lastIndexOf('. ') + 1, most.lastIndexOf(' ')].find((index) => index > LONGEST_PART / 2);
  return most.slice(0, cut);
}

/**
 * Renders markdown as it arrives. Each line is read once, and the result does not depend on how the
 * text was chunked. This module carries the parser and the grammars: `import()` it after the first prompt.
 */
export class MarkdownStream {
  readonly #theme: Theme;
  readonly #width: () => number;
  #output: string[] = [];
  #unfinished = '';
  /** The start of a very long line of code, kept apart so that `pending` need not touch it. */
  #codeStart = '';
  /** A very long line of prose whose rows are out, apart from the last. */
  #long: {block: Block; row: string; margin: string} | undefined;
  /** A line with a pipe: the next one decides whether it heads a table. */
  #held: string | undefined;
  #table: Table | undefined;
  #fence: Fence | undefined;
  #items: OpenItems = [];
  #hasStarted = false;
  #owesBlank = false;

  constructor({theme, width}: {theme: Theme; width: () => number}) {
    this.#theme = theme;
    this.#width = () => Math.max(2, width() - 1);
  }

  /** Returns the lines that are now final. Only lines of code can be wider than the terminal. */
  push(delta: string): string[] {
    for (const [index, piece] of delta.split('\n').entries()) {
      if (index > 0) this.#finishLine();
      this.#unfinished += piece;
      this.#takeLongParts();
    }
    return this.#output.splice(0);
  }

  /** The last few rows of what is not final yet. Each fits the terminal. */
  pending(): string[] {
    const width = this.#width();
    const text = inert(this.#unfinished.replace(/[\r\ud800-\udbff]$/u, ''));
    if (this.#fence) {
      const code = tail(this.#fence.codeOf(text) ?? text, width * PENDING_ROWS);
      return /^[\s`~]*$/.test(code) ? [] : wrap(code, width).slice(-PENDING_ROWS);
    }
    const rows = this.#table?.preview(width, PENDING_ROWS) ?? [];
    for (const line of [this.#held, this.#table ? '' : text]) {
      if (!line?.trim() || /^\s*(`{3}|~{3})/.test(line)) continue;
      const block = this.#long?.block ?? readBlock(line, this.#items, this.#theme, width);
      const painted = this.#long ? this.#long.row + block.paint(line) : block.paint(block.text);
      rows.push(...hang(this.#long?.margin ?? block.first, painted, width, block.rest));
    }
    return (this.#owesBlank && rows.length > 0 ? ['', ...rows] : rows).slice(-PENDING_ROWS);
  }

  /** Returns the rest. The stream is then ready for another text. */
  end(): string[] {
    if (this.#unfinished || this.#codeStart) this.#finishLine();
    this.#closeTable();
    this.#closeFence();
    this.#items = [];
    this.#hasStarted = false;
    this.#owesBlank = false;
    return this.#output.splice(0);
  }

  #emit(lines: string[]): void {
    if (lines.length === 0) return;
    if (this.#owesBlank) this.#output.push('');
    for (const line of lines) this.#output.push(line);
    this.#hasStarted = true;
    this.#owesBlank = false;
  }

  #takeLongParts(): void {
    while (this.#unfinished.length > LONGEST_PART) {
      const part = firstPart(this.#unfinished);
      this.#unfinished = this.#unfinished.slice(part.length);
      if (this.#fence) this.#codeStart += part;
      else this.#addLongPart(inert(part), {isLast: false});
    }
  }

  #addLongPart(part: string, {isLast}: {isLast: boolean}): void {
    this.#closeTable();
    const block = this.#long?.block ?? this.#readBlock(part);
    const {row = '', margin = block.first} = this.#long ?? {};
    const rows = wrap(row + block.paint(this.#long ? part : block.text), this.#width() - visibleWidth(margin));
    // A row of characters without width could grow for ever.
    const carried = isLast || (rows.at(-1)?.length ?? 0) > LONGEST_PART ? '' : (rows.pop() ?? '');
    this.#emit(rows.map((text, index) => (index === 0 ? margin : block.rest) + text));
    this.#long = isLast ? undefined : {block, row: carried, margin: rows.length > 0 ? block.rest : margin};
  }

  #finishLine(): void {
    const raw = (this.#codeStart + this.#unfinished).replace(/\r$/, '');
    this.#codeStart = '';
    this.#unfinished = '';
    if (this.#fence) {
      const code = this.#fence.codeOf(inert(raw));
      if (code !== undefined && !this.#fence.isClosedBy(code)) this.#emit([this.#fence.highlight(code)]);
      else this.#closeFence();
      if (code !== undefined) return;
    }
    this.#unfinished = raw;
    this.#takeLongParts();
    const line = inert(this.#unfinished);
    this.#unfinished = '';
    if (this.#long) this.#addLongPart(line, {isLast: true});
    else this.#addLine(line);
  }

  #addLine(line: string): void {
    const fence = openFence(line, this.#theme, this.#width());
    const mayBeRow = !fence && line.includes('|') && !/^\s*(#+ |>|[-*+] )/.test(line);
    if (this.#table && mayBeRow) {
      this.#emit(this.#table.add(line, this.#width()));
      return;
    }
    const table = this.#held === undefined ? undefined : Table.open(this.#held, line, this.#theme);
    if (table) this.#held = undefined;
    this.#closeTable();
    if (table) this.#table = table;
    else if (fence) {
      this.#fence = fence;
      this.#emit([fence.top]);
    } else if (mayBeRow) this.#held = line;
    else if (line.trim()) this.#addProse(line);
    else this.#owesBlank = this.#hasStarted;
  }

  #readBlock(line: string): Block {
    const block = readBlock(line, this.#items, this.#theme, this.#width());
    this.#items = block.items;
    return block;
  }

  #addProse(line: string): void {
    const {first, rest, text, paint} = this.#readBlock(line.trimEnd());
    this.#emit(hang(first, paint(text), this.#width(), rest));
  }

  #closeTable(): void {
    if (this.#held !== undefined) this.#addProse(this.#held);
    if (this.#table) this.#emit(this.#table.close(this.#width()));
    this.#held = undefined;
    this.#table = undefined;
  }

  #closeFence(): void {
    if (this.#fence) this.#emit([this.#fence.bottom]);
    this.#fence = undefined;
  }
}
