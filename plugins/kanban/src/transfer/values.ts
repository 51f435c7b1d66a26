import {errorMessage, oneLine, parseDeadline, type TimeZone} from 'hermes/shared';
import {invalid, storable} from '../board/fields.ts';
import {STATUSES, type Status} from '../board/model.ts';
import {type ColumnType, plain} from './columns.ts';

export const DATE_ORDERS = ['dmy', 'mdy'] as const;

/** How to read the dates of a file. */
export interface DateRules {
  order?: (typeof DATE_ORDERS)[number] | undefined;
  zone: TimeZone;
}

const PRIORITIES = new Map(
  Object.entries({lowest: -2, low: -1, medium: 0, normal: 0, high: 1, highest: 2, urgent: 2, critical: 2}),
);
const STATUS_NAMES = new Map<string, Status>([
  ...STATUSES.map((status) => [status, status] as const),
  ...(Object.entries({
    backlog: 'triage',
    open: 'ready',
    inprogress: 'running',
    doing: 'running',
    inreview: 'review',
    closed: 'done',
    complete: 'done',
    completed: 'done',
  }) as [string, Status][]),
]);
const LAST_SECOND = 253_402_300_799;
const CLOCK = /^(.*?\d),? (\d\d?):([0-5]\d)(?::([0-5]\d))? ?(?:([ap])\.?m\.?)?$/i;

const shown = (value: unknown) => oneLine(JSON.stringify(value), 60);

export function readStatus(text: string): Status {
  const status = STATUS_NAMES.get(plain(text));
  if (status) return status;
  throw invalid(`${shown(text)} is not a status.`, `Use one of: ${STATUSES.join(', ')}.`);
}

function readInteger(column: string, value: unknown): number {
  const text = String(value).normalize('NFKC').trim().replace('−', '-').toLowerCase();
  // Three zeros could be thousands.
  const digits = text.match(/^([+-]?\d+)(?:[.,]00?)?$/)?.[1];
  const number = digits === undefined && column === 'priority' ? PRIORITIES.get(text) : Number(digits);
  if (number !== undefined && Number.isSafeInteger(number) && typeof value !== 'object') return number;
  throw invalid(`The ${column} ${shown(value)} is not a whole number.`);
}

function readDate(text: string, {order, zone}: DateRules): Date {
  const [, day = text, hours, minutes = 0, seconds = 0, half] = text.match(CLOCK) ?? [];
  const [, first, second, year] = day.match(/^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)$/) ?? [];
  const monthAndDay = order === 'dmy' ? `${second}-${first}` : `${first}-${second}`;
  const date = parseDeadline(order && year ? `${year.padStart(4, '20')}-${monthAndDay}` : day, new Date(), zone);
  if (hours === undefined) return date;
  if (Number(hours) > (half ? 12 : 23)) throw invalid(`${shown(text)} is not a time of day.`);
  const clock = zone
    .clockAt(date)
    .setUTCHours(
      half ? (Number(hours) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hours),
      Number(minutes),
      Number(seconds),
    );
  return zone.momentOf(clock);
}

function readTime(column: string, value: unknown, dates: DateRules): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= LAST_SECOND) return value;
  const text = String(value).normalize('NFKC').trim();
  if (/^\d{9,10}$/.test(text)) return Number(text);
  // Milliseconds, as JavaScript counts. As seconds they would lie past the year 30000.
  if (/^\d{13}$/.test(text)) return Math.floor(Number(text) / 1000);
  try {
    return Math.floor(readDate(text, dates).getTime() / 1000);
  } catch (error) {
    const advice = 'Write dates as YYYY-MM-DD, or give their order with --dates dmy or --dates mdy.';
    throw invalid(`In ${column}, ${errorMessage(error)}`, advice);
  }
}

function readList(column: string, value: unknown): string[] {
  const isScalar = (item: unknown) => typeof item === 'string' || typeof item === 'number';
  if (Array.isArray(value) && value.every(isScalar)) return value.map((item) => storable(String(item)));
  if (!isScalar(value)) throw invalid(`The ${column} ${shown(value)} are not a list of names.`);
  const text = storable(String(value));
  return text.split(column === 'parents' ? /[,;\s]/ : /[,\n]/).flatMap((item) => item.trim() || []);
}

/** A value from JSON or from a cell, in its column's type. Undefined for an empty one. */
export function readValue(column: string, type: ColumnType, value: unknown, dates: DateRules): unknown {
  if (value === null || value === undefined) {
    if (type.endsWith('!')) throw invalid(`The ${column} is missing.`);
    return undefined;
  }
  if (type.startsWith('text')) {
    if (typeof value === 'object') throw invalid(`The ${column} ${shown(value)} is not text.`);
    return storable(String(value));
  }
  if (value === '' && type !== 'time!') return undefined;
  if (type === 'list') return readList(column, value);
  return type === 'integer' ? readInteger(column, value) : readTime(column, value, dates);
}
