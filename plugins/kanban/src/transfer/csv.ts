import {parse} from 'csv-parse/sync';
import {errorCode, oneLine} from 'hermes/shared';
import {invalid} from '../board/fields.ts';
import {columnsOf, SHEET_COLUMNS, TASK_COLUMNS} from './columns.ts';
import type {ExportedTask} from './export.ts';
import {badEntry, type Entry} from './records.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const HEADER_WITHIN = 20;

// A spreadsheet set to another delimiter also starts a cell after a semicolon or a tab. Apostrophes
// that are there already get one more, so that reading undoes exactly what writing did.
const FORMULA_START = /(^|[;\t])(?=['" \r\n]*[=+\-@＝＋－＠])/g;
const GUARD = /(^|[;\t])'(?=['" \r\n]*[=+\-@＝＋－＠])/g;

function cellOf(column: string, value: unknown): string {
  if (typeof value === 'number') {
    return TASK_COLUMNS[column] === 'time' ? new Date(value * 1000).toISOString().replace('.000', '') : String(value);
  }
  const text = (Array.isArray(value) ? value.join(', ') : String(value ?? '')).replace(FORMULA_START, "$1'");
  return /[",;|\s]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Starts with a byte order mark, without which Excel misreads UTF-8. */
export const CSV_HEADER = `\ufeff${SHEET_COLUMNS.join(',')}\n`;

export const csvLine = (task: ExportedTask) =>
  `${SHEET_COLUMNS.map((column) => cellOf(column, task[column])).join(',')}\n`;

function rowsOf(text: string, delimiter: string): string[][] {
  // Spaces around a field are padding; those inside its quotes stay.
  return parse(text, {delimiter, record_delimiter: '\n', relax_column_count: true, relax_quotes: true, trim: true});
}

/** The delimiter and the row that give the most known headings, one of them the title. */
function findHeader(text: string): {delimiter: string; index: number} {
  let best: {delimiter: string; index: number; known: number} | undefined;
  for (const [index, line] of text.split('\n', HEADER_WITHIN).entries()) {
    for (const delimiter of DELIMITERS) {
      const columns = columnsOf(line.split(delimiter, 500).map((heading) => heading.replaceAll('"', '')));
      const known = columns.filter(Boolean).length;
      if (columns.includes('title') && known > (best?.known ?? 0)) best = {delimiter, index, known};
    }
  }
  if (best) return best;
  throw invalid(
    `No column is headed "title". The file starts with: ${oneLine(text.split('\n', 1)[0] ?? '', 80)}`,
    'Give it a first row such as: title,assignee,priority,due',
  );
}

/** Rows are numbered as a spreadsheet numbers them. */
export function readCsv(saved: string): {entries: Entry[]; ignored: string[]} {
  // Where rows end in LF, as in our own export, a CR belongs to its cell.
  const text = /^[^\n]*\r/.test(saved) ? saved.replace(/\r\n?/g, '\n') : saved;
  const {delimiter, index} = findHeader(text);
  const start = text.split('\n', index).reduce((length, line) => length + line.length + 1, 0);
  const where = (row: number) => `Row ${index + row + 1}`;
  let rows: string[][];
  try {
    rows = rowsOf(text.slice(start), delimiter);
  } catch (error) {
    if (!errorCode(error)?.includes('QUOTE')) throw error;
    throw badEntry(where((error as {records: number}).records), invalid('A quoted cell does not end with its quote.'));
  }
  const [headings = [], ...body] = rows;
  const columns = columnsOf(headings);
  const twice = columns.find((column, at) => column && TASK_COLUMNS[column] !== 'list' && columns.indexOf(column) < at);
  if (twice) throw badEntry(where(0), invalid(`Two columns hold the ${twice}.`));

  const ignored = new Set<string>();
  const entries = body.flatMap((cells, row) => {
    // Empty rows, repeated headings, and the closing fence of a table pasted from a chat.
    if (['', '```'].includes(cells.join('').trim()) || cells.join() === headings.join()) return [];
    const fields: Record<string, string> = {};
    for (const [at, cell] of cells.entries()) {
      const column = columns[at];
      if (!cell.trim()) continue;
      if (at >= headings.length) {
        const advice = `Put quotes around a cell that holds "${delimiter}".`;
        throw badEntry(where(row + 1), invalid(`It has more cells than the ${headings.length} headings.`, advice));
      }
      if (!column) ignored.add(headings[at] || `column ${at + 1}`);
      else fields[column] = (fields[column] ? `${fields[column]},` : '') + cell.replace(GUARD, '$1');
    }
    return {where: where(row + 1), fields};
  });
  const last = entries.at(-1);
  if (last && isTotalRow(last.fields)) {
    const advice = 'Delete the row or, if it is a task, give it another title.';
    throw badEntry(last.where, invalid('It looks like the total of the sheet, not a task.', advice));
  }
  return {entries, ignored: [...ignored]};
}

function isTotalRow({title = '', ...others}: Record<string, string>): boolean {
  const cells = Object.values(others);
  return (
    /^(grand )?(total|sum)s?:?$/i.test(title) && cells.length > 0 && cells.every((cell) => /^-?[\d.,]+$/.test(cell))
  );
}
