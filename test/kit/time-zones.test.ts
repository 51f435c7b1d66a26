import {formatDeadline, parseDeadline, TimeZone} from 'hermes/shared';
import {expect, test} from 'vitest';

test.each([
  ['Asia/Tokyo', '2027-03-01 17:00', '2027-03-01T08:00:00.000Z'],
  ['Asia/Kathmandu', '2027-03-01 00:10', '2027-02-28T18:25:00.000Z'],
  ['America/St_Johns', '2027-03-01', '2027-03-02T03:29:59.000Z'],
  ['UTC', '2027-03-01 17:00', '2027-03-01T17:00:00.000Z'],
  // The clocks show this time twice, and the first counts.
  ['America/New_York', '2027-11-07 01:30', '2027-11-07T05:30:00.000Z'],
  ['Europe/Berlin', '2027-03-28 12:00', '2027-03-28T10:00:00.000Z'],
])('in %s, %s is %s and is shown as it was typed', (name, typed, moment) => {
  const zone = new TimeZone(name);
  const date = parseDeadline(typed, new Date(), zone);
  expect(date.toISOString()).toBe(moment);
  expect(formatDeadline(date, zone)).toBe(typed);
});

test('a time that the clocks skip comes an hour later', () => {
  const zone = new TimeZone('Europe/Berlin');
  expect(zone.format(parseDeadline('2027-03-28 02:30', new Date(), zone))).toBe('2027-03-28 03:30');
});

test.each([
  ['today', '2027-03-01', '2027-02-28'],
  ['monday', '2027-03-08', '2027-03-01'],
  ['in 1 month', '2027-04-01', '2027-03-28'],
  ['28 feb', '2028-02-28', '2027-02-28'],
])('"%s" counts from the day in the zone', (typed, inTokyo, inLosAngeles) => {
  const now = new Date('2027-02-28T20:00:00Z');
  const zones = [new TimeZone('Asia/Tokyo'), new TimeZone('America/Los_Angeles')];
  expect(zones.map((zone) => formatDeadline(parseDeadline(typed, now, zone), zone))).toEqual([inTokyo, inLosAngeles]);
});

test('days start at midnight in the zone, also across a change of the clocks', () => {
  const zone = new TimeZone('Europe/Berlin');
  const starts = [0, -1].map((days) => zone.startOfDay('2027-03-28T22:30:00Z', days).toISOString());
  expect(starts).toEqual(['2027-03-28T22:00:00.000Z', '2027-03-27T23:00:00.000Z']);
});

test('an unknown zone is an error, and a damaged time is not', () => {
  expect(() => new TimeZone('Mars/Olympus').format(0)).toThrow('The timezone "Mars/Olympus" is unknown.');
  expect(new TimeZone('Asia/Tokyo').format('never')).toBe('');
});
