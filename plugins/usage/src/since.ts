import {UsageError} from 'hermes/kit';
import type {TimeZone} from 'hermes/shared';

/** Undefined stands for all time. */
export function parseSince(text: string, now: Date, zone: TimeZone): Date | undefined {
  const words = text.normalize('NFKC').trim().toLowerCase();
  if (words === 'all') return undefined;
  if (words === 'month') return zone.startOfMonth(now);
  const days = ['today', 'yesterday'].indexOf(words) + 1;
  if (days > 0) return zone.startOfDay(now, 1 - days);

  const [, amount, unit] = /^([1-9]\d{0,3}) ?(h|hours?|d|days?|w|weeks?)?(?: ago)?$/.exec(words) ?? [];
  if (unit?.startsWith('h')) return new Date(now.getTime() - Number(amount) * 3_600_000);
  if (unit || (amount && amount.length < 4))
    return zone.startOfDay(now, 1 - Number(amount) * (unit?.startsWith('w') ? 7 : 1));

  const [, year, month = '', day = '1'] = /^(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?$/.exec(words) ?? [];
  const date = zone.momentOf(Date.UTC(Number(year), Number(month) - 1, Number(day)));
  if (year && zone.format(date, 'day') === `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`) return date;
  throw new UsageError('invalid_date', `${JSON.stringify(text.slice(0, 60))} is not a time to start from.`, {
    suggestion: 'Write it like 2027-03-01, 2027-03, 12h, 7d, 2w, today, month or all.',
  });
}
