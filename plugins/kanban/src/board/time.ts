import {formatDuration, oneLine, parseDeadline, parseDuration, type TimeZone} from 'hermes/shared';
import {invalid} from './fields.ts';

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

/** The board keeps its times in seconds. */
export const formatSpan = (seconds: number) => formatDuration(seconds * 1000);
