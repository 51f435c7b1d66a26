import fc from 'fast-check';
import {formatDeadline, parseDeadline} from 'hermes/shared';
import {expect, test} from 'vitest';

const wednesday = new Date(2027, 2, 31, 10, 30);
const read = (text, now = wednesday) => formatDeadline(parseDeadline(text, now));

test.each([
  ['2027-03-01', '2027-03-01'],
  [' ２０２７/3/1 ', '2027-03-01'],
  ['2027-03-01 17:00', '2027-03-01 17:00'],
  ['25/04/2027', '2027-04-25'],
  ['4/25/2027', '2027-04-25'],
  ['04.04.2027', '2027-04-04'],
  ['1 March', '2028-03-01'],
  ['Sept 3rd, 2027', '2027-09-03'],
  ['3-Sep-2027', '2027-09-03'],
  ['today', '2027-03-31'],
  ['Tomorrow', '2027-04-01'],
  ['friday', '2027-04-02'],
  ['wed', '2027-04-07'],
  ['this wednesday', '2027-03-31'],
  ['next monday', '2027-04-05'],
  ['in 2 weeks', '2027-04-14'],
  ['in a month', '2027-04-30'],
  ['3d', '2027-04-03'],
  ['in 2 hours', '2027-03-31 12:30'],
])('"%s" is %s', (text, date) => expect(read(text)).toBe(date));

test('a stated offset wins over the local zone', () => {
  expect(parseDeadline('2027-03-01T12:00:00+05:30', wednesday).toISOString()).toBe('2027-03-01T06:30:00.000Z');
});

test.each([
  ['03/04/2027', '2027-03-04 or 2027-04-03'],
  ['next friday', '2027-04-02 or 2027-04-09'],
  ['3/4/27', 'which number is the day'],
])('"%s" is refused with its readings', (text, reason) => expect(() => read(text)).toThrow(reason));

test.each(['2027-02-29', '2027-13-01', '31 April', '2027-03-01 24:30', 'soon', '', 'in 99999999999 days'])(
  '"%s" is no date',
  (text) => expect(() => read(text)).toThrow('is not a date'),
);

test('what is shown reads back', () => {
  const dates = fc.date({min: new Date(1971, 0), max: new Date(2200, 0), noInvalidDate: true});
  fc.assert(
    fc.property(dates, (date) => read(formatDeadline(date)) === formatDeadline(date)),
    {seed: 1},
  );
});
