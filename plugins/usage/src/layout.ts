import {type Cell, inert} from 'hermes/kit';

/** `formatTable`, or `formatList`. */
export type Layout = (headings: readonly string[], rows: readonly Cell[][]) => string | Promise<string>;

/** Each row's name, with its other cells below. For slash commands, which cannot know how wide their screen is. */
export const formatList: Layout = ([heading = ''], rows) => {
  const entries = rows.map(([name, ...cells]) => `${name}\n  ${cells.filter(Boolean).join('  ')}`);
  return inert([heading.toUpperCase(), ...entries].join('\n'));
};
