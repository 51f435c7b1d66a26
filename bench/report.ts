import {cpus} from 'node:os';
import {median, type Row, Unable} from './measure.ts';
import type {Contender} from './peers/index.ts';

/** What one contender made of one row. */
export interface Cell {
  row?: Row;
  samples: number[];
  problem?: Error;
}

/** A row as it is for Hermes, and a cell for each contender, ours first. */
export interface Line {
  row: Row;
  cells: Cell[];
}

const decimals = (value: number, digits: number) => value.toLocaleString('en-US', {maximumFractionDigits: digits});
const rounded = (value: number) => decimals(value, Math.abs(value) < 10 ? 2 : Math.abs(value) < 100 ? 1 : 0);

export function isMet({row, cells: [ours]}: Line, n: number): boolean {
  if (!ours || ours.problem) return ours?.problem instanceof Unable;
  return median(ours.samples) / (row.unit === 'ms' ? n : 1) <= row.target;
}

/** A Markdown table, with numbered notes on the cells that have no figure or need a word. */
export function report(contenders: Contender[], lines: Line[], n: number, rounds: number): string {
  const notes: string[] = [];
  function noted(text: string, note: string | undefined): string {
    if (!note) return text;
    if (!notes.includes(note)) notes.push(note);
    return `${text} [${notes.indexOf(note) + 1}]`;
  }
  function format({row, samples, problem}: Cell): string {
    if (problem || !row) return noted(problem instanceof Unable ? '–' : 'failed', problem?.message);
    const value = median(samples);
    return noted(`${rounded(value)} ${row.unit}${row.unit === 'ms' ? `, ${rounded(value / n)} N` : ''}`, row.note);
  }
  const headings = ['Work', 'Target', ...contenders.map(({name, version}) => `${name} ${version}`)];
  const body = lines.map((line) => {
    const {work, target, unit} = line.row;
    const [ours, ...peers] = line.cells.map(format);
    const goal = `≤ ${decimals(target, 2)} ${unit === 'ms' ? 'N' : unit}`;
    return [work, goal, isMet(line, n) ? ours : `${ours}: **missed**`, ...peers];
  });
  return [
    `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}; medians of up to ${rounds} ${rounds === 1 ? 'run' : 'runs'}.`,
    `N = \`node -e 0\` = ${n.toFixed(1)} ms.`,
    '',
    ...[headings, headings.map(() => '---'), ...body].map((cells) => `| ${cells.join(' | ')} |`),
    '',
    ...notes.map((note, index) => `${index + 1}. ${note}`),
  ].join('\n');
}
