import {oneLine, parseDeadline} from 'hermes/kit';
import {invalid} from './fields.ts';

const UNITS = {second: 1, minute: 60, hour: 3600, day: 86_400, week: 604_800};
const SHOWN_UNITS = ['day', 'hour', 'minute'] as const;

function secondsOf(text: string): number | undefined {
  const [, count, word = ''] = /^(\d{1,9}(?:\.\d+)?) ?([a-z]*)$/.exec(text) ?? [];
  const stem = word.replace(/(?<=..)s$/, '');
  const unit = Object.entries(UNITS).find(([name]) => name.startsWith(stem));
  return count && unit ? Math.round(Number(count) * unit[1]) : undefined;
}

/** Seconds, from `90`, `90s`, `30m`, `2h` or `1d`. */
export function parseDuration(text: string): number {
  const seconds = secondsOf(text.trim().toLowerCase());
  if (seconds) return seconds;
  throw invalid(`"${oneLine(text, 40)}" is not a length of time.`, 'Write it like 90s, 30m, 2h or 1d.');
}

/** A due time in seconds. `none` is null. */
export function parseDue(text: string, now = new Date()): number | null {
  return /^(none)?$/i.test(text.trim()) ? null : Math.floor(parseDeadline(text, now).getTime() / 1000);
}

/** Local time to the minute, such as `2027-03-01 14:00`. */
export function formatTime(seconds: number): string {
  const date = new Date(seconds * 1000);
  if (Number.isNaN(date.getTime())) return String(seconds);
  const two = (number: number) => (number < 10 ? `0${number}` : number);
  const day = `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
  return `${day} ${two(date.getHours())}:${two(date.getMinutes())}`;
}

export const formatDue = (seconds: number) => formatTime(seconds).replace(' 23:59', '');

/** In the largest unit that fits, such as `3h`. */
export function formatSpan(seconds: number): string {
  const unit = SHOWN_UNITS.find((name) => UNITS[name] <= seconds) ?? 'second';
  return `${Math.floor(seconds / UNITS[unit])}${unit[0]}`;
}
