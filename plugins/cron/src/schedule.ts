import {Cron} from 'croner';
import {UsageError} from 'hermes/kit';
import {errorMessage, parseDuration} from 'hermes/shared';

/** In the shape of Hermes Agent's jobs file. */
export type Schedule = {display: string} & (
  | {kind: 'interval'; minutes: number}
  | {kind: 'once'; run_at: string}
  | {kind: 'cron'; expr: string}
);

const MINUTE_MS = 60_000;
const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const DAY_GROUPS: Record<string, string> = {day: '*', daily: '*', weekday: '1-5', weekend: '0,6'};

function invalid(text: string, reason: string): UsageError {
  return new UsageError('invalid_schedule', `Cannot use the schedule "${text}": ${reason}.`, {
    suggestion: 'Write one such as: every 2h, in 30m, every monday 9am, 0 9 * * 1-5, 2027-03-01T09:00',
  });
}

/** The `hour` of `every hour` is one. Jobs are stored, and run, by the minute. */
function minutesIn(text: string, typed: string): number | undefined {
  const duration = parseDuration(text) ?? parseDuration(`1 ${text}`);
  if (!duration?.ms) return undefined;
  if (duration.ms % MINUTE_MS) throw invalid(typed, 'a schedule counts in whole minutes');
  return duration.ms / MINUTE_MS;
}

/** `mondays`, `weekday` or `mon-fri`, as values of a cron field; -1 for what is no day. */
function daysIn(word: string): (string | number)[] {
  const group = DAY_GROUPS[word.replace(/s$/, '')];
  if (group) return [group];
  const ends = word.split('-').map((name) => {
    const day = name.replace(/s$/, '');
    return day.length >= 3 ? WEEKDAYS.findIndex((whole) => whole.startsWith(day)) : -1;
  });
  const [first = -1, last = first] = ends;
  if (ends.length > 2 || ends.includes(-1)) return [-1];
  return Array.from({length: ((last - first + 7) % 7) + 1}, (_, index) => (first + index) % 7);
}

/** `monday 9am`, `mon, thu at 17:30` or `weekday at noon`, as a cron expression. */
function weeklyExpression(text: string, typed: string): string | undefined {
  const clock = text.replace(/noon$/, '12pm').replace(/midnight$/, '12am');
  const [, days, hour = '', minute, half] =
    clock.match(/^([a-z, -]+?) (?:at )?(\d{1,2})(?:[:.](\d\d))? ?(am|pm)?$/) ?? [];
  const fields = days
    ?.split(/(?:,| and | )+/)
    .filter((word) => word && word !== 'and')
    .flatMap(daysIn);
  if (!fields || fields.includes(-1)) return undefined;
  if (!half && !minute && Number(hour) >= 1 && Number(hour) <= 12)
    throw invalid(typed, `${hour} could be ${hour}am or ${hour}pm`);
  if (half && (Number(hour) < 1 || Number(hour) > 12)) throw invalid(typed, `there is no ${hour}${half}`);
  return `${Number(minute ?? 0)} ${half ? (Number(hour) % 12) + (half === 'pm' ? 12 : 0) : Number(hour)} * * ${fields.join(',')}`;
}

function read(typed: string, now: Date, timezone: string): Schedule {
  const display = typed.trim().replace(/\s+/g, ' ');
  const text = display.toLowerCase();
  const repeated = text.replace(/^every /, '');
  const period = repeated.replace(/^(hour|week)ly$/, '$1').replace(/^daily$/, 'day');
  const minutes = minutesIn(period, typed);
  if (minutes) return {kind: 'interval', minutes, display: `every ${period}`};
  const delay = text.startsWith('in ') ? minutesIn(text.slice(3), typed) : undefined;
  if (delay)
    return {kind: 'once', run_at: new Date(now.getTime() + delay * MINUTE_MS).toISOString(), display: `once ${text}`};

  if (/^\d{4}-\d\d-\d\d([t ]\d\d:\d\d(:\d\d(\.\d+)?)? ?(z|[+-]\d\d:?\d\d)?)?$/.test(text)) {
    const day = text.slice(0, 10);
    if (Number.isNaN(Date.parse(day)) || !new Date(day).toISOString().startsWith(day))
      throw invalid(typed, 'there is no such day');
    const stamp = `${day}T${text.slice(11).replace(' ', '').toUpperCase() || '00:00'}`.replace(
      /(T\d\d:\d\d)(?!:)/,
      '$1:00',
    );
    const at = new Cron(stamp, {timezone}).nextRun(now);
    if (!at) throw invalid(typed, 'that time has passed');
    return {kind: 'once', run_at: at.toISOString(), display: `once at ${display}`};
  }
  const expr = weeklyExpression(repeated, typed) ?? (/^@\w+$|^[\d*]\S*( \S+){4}$/.test(text) ? text : undefined);
  if (!expr && daysIn(repeated)[0] !== -1) throw invalid(typed, `it needs a time of day, as in "${display} 9am"`);
  if (!expr) throw invalid(typed, 'it is no interval, time or cron expression of five fields');
  if (!new Cron(expr, {timezone}).nextRun(now)) throw invalid(typed, 'it never comes round');
  return {kind: 'cron', expr, display};
}

export function parseSchedule(typed: string, now: Date, timezone: string): Schedule {
  if (typed.length > 200) throw invalid(`${typed.slice(0, 20)}…`, 'it is longer than 200 characters');
  try {
    return read(typed, now, timezone);
  } catch (error) {
    throw error instanceof UsageError
      ? error
      : invalid(
          typed,
          errorMessage(error)
            .replace(/^Cron\w+: /, '')
            .replace(/\.$/, ''),
        );
  }
}

/** The first run after `now`. Runs that were missed are not made up one by one, and an interval keeps the beat of `due`. */
export function nextRun(schedule: Schedule, now: Date, timezone: string, due = now): Date | null {
  if (schedule.kind === 'once') return new Date(schedule.run_at);
  if (schedule.kind === 'cron') return new Cron(schedule.expr, {timezone}).nextRun(now);
  const period = schedule.minutes * MINUTE_MS;
  if (!(period > 0)) throw new Error('its schedule is damaged');
  return new Date(due.getTime() + period * (Math.floor((now.getTime() - due.getTime()) / period) + 1));
}

/** Whether a run lies further off than the schedule could ever put it, as after a clock that was ahead. */
export function isTooFarOff(schedule: Schedule, run: Date, now: Date, timezone: string): boolean {
  if (schedule.kind === 'once') return false;
  if (schedule.kind === 'interval') return run.getTime() - now.getTime() > (Number(schedule.minutes) + 1) * MINUTE_MS;
  // The very next one may have run already, if the clock was put back only a little.
  const [, second] = new Cron(schedule.expr, {timezone}).nextRuns(2, now);
  return second !== undefined && run > second;
}
