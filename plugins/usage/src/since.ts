import {UsageError} from 'hermes/kit';
import {parseDuration, type TimeZone} from 'hermes/shared';

/** Undefined stands for all time. */
export function parseSince(text: string, now: Date, zone: TimeZone): Date | undefined {
  const words = text.normalize('NFKC').trim().toLowerCase();
  if (words === 'all') return undefined;
  if (words === 'month') return zone.startOfMonth(now);
  const days = ['today', 'yesterday'].indexOf(words) + 1;
  if (days > 0) return zone.startOfDay(now, 1 - days);

  // Four digits alone look like a year, so they are not taken for days.
  const span = /^\d{4,}( ago)?$/.test(words) ? undefined : parseDuration(words.replace(/ ago$/, ''), {bareUnit: 'd'});
  if (span?.days) return zone.startOfDay(now, 1 - span.days);
  if (span?.ms) return new Date(now.getTime() - span.ms);

  const [, year, month = '', day = '1'] = /^(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?$/.exec(words) ?? [];
  const date = zone.momentOf(Date.UTC(Number(year), Number(month) - 1, Number(day)));
  if (year && zone.format(date, 'day') === `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`) return date;
  throw new UsageError('invalid_date', `${JSON.stringify(text.slice(0, 60))} is not a time to start from.`, {
    suggestion: 'Write it like 2027-03-01, 2027-03, 30m, 12h, 7d, 2w, today, month or all.',
  });
}
