import type {Emitter} from 'highlight.js';
import type {ColorKey} from '../skins/index.ts';

const SCOPES: Partial<Record<ColorKey, string>> = {
  syntax_keyword: 'keyword name selector-tag meta',
  syntax_string: 'string regexp',
  syntax_number: 'number literal symbol variable',
  syntax_name: 'title type built_in attr attribute section selector-class selector-id',
  syntax_comment: 'comment',
  ui_ok: 'addition',
  ui_error: 'deletion',
};
const COLORS = new Map(
  Object.entries(SCOPES).flatMap(([key, scopes]) => scopes.split(' ').map((scope) => [scope, key as ColorKey])),
);

interface Run {
  color: ColorKey | undefined;
  text: string;
}

/** Takes what highlight.js finds as runs of one colour, which spares it building a tree and HTML for us to parse. */
export class ColorRuns implements Emitter {
  readonly runs: Run[] = [];
  #color: ColorKey | undefined;
  readonly #outerColors: (ColorKey | undefined)[] = [];

  addText(text: string, color = this.#color): void {
    const last = this.runs.at(-1);
    if (last && (last.color === color || !text.trim())) last.text += text;
    else if (text) this.runs.push({color, text});
  }

  startScope(scope: string): void {
    this.#outerColors.push(this.#color);
    const dot = scope.indexOf('.');
    this.#color = scope === 'subst' ? undefined : (COLORS.get(dot < 0 ? scope : scope.slice(0, dot)) ?? this.#color);
  }

  endScope(): void {
    this.#color = this.#outerColors.pop();
  }

  __addSublanguage(inner: Emitter): void {
    for (const {text, color} of (inner as ColorRuns).runs) this.addText(text, color);
  }

  // highlight.js calls the rest too.
  openNode(scope: string): void {
    this.startScope(scope);
  }

  closeNode(): void {
    this.endScope();
  }

  finalize(): void {}

  toHTML(): string {
    return '';
  }
}
