import {expect, test} from 'vitest';
import {parseSchedule} from '../../plugins/cron/src/schedule.ts';
import {parseSeconds} from '../../plugins/kanban/src/board/time.ts';
import {parseSince as slackSince} from '../../plugins/slack/src/pull.ts';
import {parseSince as usageSince} from '../../plugins/usage/src/since.ts';
import {parseDeadline, TimeZone} from '../../src/kit/dates.ts';
import {formatDuration} from '../../src/kit/durations.ts';

const now = new Date('2027-03-01T15:00Z');
const zone = new TimeZone('UTC');

/** Each command's reading, in minutes from now. */
const READERS = {
  cron: (text) => parseSchedule(text, now, 'UTC').minutes,
  kanban: (text) => parseSeconds(text) / 60,
  deadline: (text) => (parseDeadline(text, now, zone) - now) / 60_000,
  slack: (text) => (now - slackSince(text, now, zone)) / 60_000,
  usage: (text) => (now - usageSince(text, now, zone)) / 60_000,
};

test.each([
  ['30m', 30],
  ['1h30m', 90],
  ['1.5h', 90],
  [' 1 Hour  30 mins', 90],
  ['an hour', 60],
  ['120s', 2],
  ['２ｈ', 120],
])('every command reads %j alike', (text, minutes) => {
  for (const [name, read] of Object.entries(READERS)) expect(read(text), name).toBe(minutes);
});

test.each(['1,5h', '1h30', '-5m', '5ms', '1e3s', '99999999999w', ''])('every command refuses %j', (text) => {
  for (const [name, read] of Object.entries(READERS)) expect(() => read(text), name).toThrow(/not a|Cannot use/);
});

test('a day, and a number alone, keep the meaning that each command gives them', () => {
  expect([READERS.usage('1d'), READERS.slack('1d'), READERS.cron('1d')]).toEqual([15 * 60, 1440, 1440]);
  expect(parseDeadline('1d', now, zone)).toEqual(new Date('2027-03-02T23:59:59Z'));
  expect([READERS.kanban('90'), READERS.usage('2')]).toEqual([1.5, 39 * 60]);
  expect(() => READERS.cron('every 90s')).toThrow('whole minutes');
});

test.each([
  [-5, '0s', '0s'],
  [59.9, '59s', '59s'],
  [192, '3m 12s', '3m'],
  [3600, '1h', '1h'],
  [3959, '1h 5m', '1h'],
  [108_000, '1d 6h', '1d'],
])('%d seconds are shown as %s', (seconds, shown, coarse) => {
  expect([formatDuration(seconds * 1000), formatDuration(seconds * 1000, {coarse: true})]).toEqual([shown, coarse]);
});
