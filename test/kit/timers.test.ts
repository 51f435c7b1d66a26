import {expect, test} from 'vitest';
import {backOffMs, pause, retryAfterMs} from '../../src/kit/timers.ts';

test.each([
  [0, 500],
  [3, 4000],
  [2000, 30_000],
])('after %i retries the wait is %i ms and up to a quarter more', (retries, least) => {
  const waits = Array.from({length: 50}, () => backOffMs(500, retries));
  expect(waits.filter((ms) => !(ms >= least && ms <= least * 1.25))).toEqual([]);
  expect(new Set(waits).size).toBeGreaterThan(1);
});

test('Retry-After is seconds or a date', () => {
  const headers = ['2', '1.5', '-1', 'Mon, 01 Jan 2001 00:00:00 GMT', 'soon', '', undefined];
  expect(headers.map(retryAfterMs)).toEqual([2000, 1500, 0, 0, undefined, undefined, undefined]);
  expect(retryAfterMs(new Date(Date.now() + 7_200_000).toUTCString())).toBeGreaterThan(3_600_000);
});

test("an interrupted pause throws the signal's reason", async () => {
  const reason = new Error('stop');
  await expect(pause(1e6, AbortSignal.abort(reason))).rejects.toBe(reason);
});
