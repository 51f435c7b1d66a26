import {oneLine, parseDeadline, parseDuration, type TimeZone} from 'hermes/shared';
import {invalid} from './fields.ts';

const UNITS = {second: 1, minute: 60, hour: 3600, day: 86_400, week: 604_800};
const SHOWN_UNITS = ['day', 'hour', 'minute'] as const;

/** Seconds, from `90`, `90s`, `30m`, `2h` or `1d`. */
export function parseSeconds(text: string): number {
  const seconds = Math.round((parseDuration(text, {bareUnit: 's'})?.ms ?? 0) / 1000);
  if (seconds) return seconds;
  throw invalid(`"${oneLine(text, 40)}" is not a length of time.`, 'Write it like 90s, 30m, 2h or 1d.');
}

/** A due time in seconds. `none` is null. */
export function parseDue(text: string, zone: TimeZone): number | null {
  return /^(none)?$/i.test(text.trim()) ? null : Math.floor(parseDeadline(text, new Date(), zone).getTime() / 1000);
}

/** To the minute, such as `2027-03-01 14:00`. */
export const formatTime = (seconds: number, zone: TimeZone) => zone.format(seconds * 1000) || String(seconds);

export const formatDue = (seconds: number, zone: TimeZone) => formatTime(seconds, zone).replace(' 23:59', '');

/** In the largest unit that fits, such as `3h`. */
export function formatSpan(seconds: number): string {
  const unit = SHOWN_UNITS.find((name) => UNITS[name] <= seconds) ?? 'second';
  return `${Math.floor(seconds / UNITS[unit])}${unit[0]}`;
}
