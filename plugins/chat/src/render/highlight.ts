import type {Theme} from '../skins/index.ts';
import type {ColorRuns} from './color-runs.ts';
import {loadGrammar} from './grammars.ts';

/** Grammars take quadratic time on some long lines. */
const LONGEST_LINE = 1000;
const MOST_OPENERS = 6;

/** The state of highlight.js's parser: an object that inherits from its grammar rule. */
interface Mode {
  parent?: Mode;
}

function isSameState(a: Mode | undefined, b: Mode | undefined): boolean {
  if (!a?.parent || !b?.parent) return !a?.parent && !b?.parent;
  return Object.getPrototypeOf(a) === Object.getPrototypeOf(b) && isSameState(a.parent, b.parent);
}

/** Paints the text from `start` to `end`. */
function paintPart({runs}: ColorRuns, start: number, end: number, theme: Theme): string {
  let painted = '';
  let offset = 0;
  for (const {color, text} of runs) {
    const part = text.slice(Math.max(0, start - offset), Math.max(0, end - offset));
    painted += color ? theme.paint(color, part) : part;
    offset += text.length;
  }
  return painted;
}

/**
 * Highlights a code block line by line. highlight.js cannot resume, so each line is parsed after
 * the few that opened what is still open, such as a comment or a string. That keeps a block linear.
 */
export function lineHighlighter(label: string, theme: Theme): (line: string) => string {
  const grammar = theme.hasColor ? loadGrammar(label) : undefined;
  const openers: {line: string; state: Mode | undefined}[] = [];
  return (line) => {
    if (!grammar || line.length > LONGEST_LINE) return line;
    const before = openers.reduce((text, opener) => `${text}${opener.line}\n`, '');
    const result = grammar.hljs.highlight(`${before}${line}\n`, {language: grammar.language, ignoreIllegals: true});
    const painted = paintPart(result._emitter as ColorRuns, before.length, before.length + line.length, theme);
    const state = result._top as Mode | undefined;
    const earlier = openers.findIndex((opener) => isSameState(opener.state, state));
    if (!state?.parent || earlier >= 0) openers.length = earlier + 1;
    else if (openers.length < MOST_OPENERS) openers.push({line, state});
    else openers.length = 0;
    return painted;
  };
}
