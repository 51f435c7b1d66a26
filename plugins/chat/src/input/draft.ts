import {Editor, type EditorTheme} from '@earendil-works/pi-tui/dist/components/editor.js';
import type {TUI} from '@earendil-works/pi-tui/dist/tui.js';
import {inert} from 'hermes/kit';
import {displayWidth} from 'hermes/shared';
import type {Key} from '../terminal/keys.ts';
import type {Frame} from '../terminal/live-region.ts';

/** How the editor marks its caret in a rendered line. */
const CARET = '\x1b_pi:c\x07';
/** The editor turns tabs into spaces, which would break a pasted Makefile; this noncharacter stands in. */
const TAB = '\ufdd0';
const NEWLINE_KEYS = ['shift+enter', 'alt+enter', 'ctrl+enter', 'ctrl+j'];

const editable = (text: string) => inert(text.replace(/\r\n?/g, '\n')).replaceAll('\t', TAB);
const original = (text: string) => text.replaceAll(TAB, '\t');

/** The text being typed: pi-tui's editor without its frame and painted cursor. */
export class Draft {
  readonly #editor: Editor;
  readonly #history: string[] = [];

  constructor(screen: {rows: number}) {
    const host = {terminal: screen, requestRender() {}} as unknown as TUI;
    this.#editor = new Editor(host, {borderColor: (text) => text} as EditorTheme);
    this.#editor.focused = true;
  }

  /** With folded pastes written out. */
  get text(): string {
    return original(this.#editor.getExpandedText());
  }

  set text(text: string) {
    this.#editor.setText(editable(text));
  }

  get isEmpty(): boolean {
    return this.#editor.getText() === '';
  }

  get beforeCaret(): string {
    const {line, col} = this.#editor.getCursor();
    const lines = this.#editor.getLines();
    return [...lines.slice(0, line), lines[line]?.slice(0, col)].join('\n');
  }

  /** The rest of the newest history line that starts with the draft. */
  get suggestion(): string {
    const text = this.#editor.getText();
    if (text.length < 2 || text !== this.beforeCaret) return '';
    const match = this.#history.findLast((entry) => entry.startsWith(text) && !entry.includes('\n'));
    return match?.slice(text.length) ?? '';
  }

  press({name, data}: Key): void {
    if (name === 'paste') this.#editor.handleInput(`\x1b[200~${editable(data)}\x1b[201~`);
    else if (name === 'text') this.#editor.handleInput(editable(data));
    else if (NEWLINE_KEYS.includes(name)) this.insert('\n');
    else if (['right', 'end', 'ctrl+e'].includes(name) && this.suggestion) this.insert(this.suggestion);
    else this.#editor.handleInput(data);
  }

  insert(text: string): void {
    this.#editor.insertTextAtCursor(editable(text));
  }

  /** Replaces the text just before the caret. */
  replace(typed: string, text: string): void {
    const length = this.beforeCaret.length - typed.length;
    while (this.beforeCaret.length > length) this.#editor.handleInput('\x7f');
    this.insert(text);
  }

  remember(entry: string): void {
    this.#history.push(editable(entry));
    this.#editor.addToHistory(editable(entry));
  }

  /** `above` and `below` tell whether a tall draft goes on out of sight. */
  layout(width: number): {lines: string[]; caret: NonNullable<Frame['caret']>; above: boolean; below: boolean} {
    const [top = '', ...rows] = this.#editor.render(width);
    const bottom = rows.pop() ?? '';
    const caret = {row: 0, column: 0};
    const lines = rows.map((rendered, row) => {
      const line = rendered.replace('\x1b[7m', '').replace('\x1b[0m', '').replaceAll(TAB, ' ');
      const [before = '', after] = line.split(CARET);
      if (after === undefined) return line.trimEnd();
      Object.assign(caret, {row, column: displayWidth(before)});
      return before + after.trimEnd();
    });
    return {lines, caret, above: top.includes('↑'), below: bottom.includes('↓')};
  }
}
