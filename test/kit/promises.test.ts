import {expect, test} from 'vitest';
import {lazy} from '../../src/kit/promises.ts';

test('what is made lazily is shared and kept, but a failure is not', async () => {
  let attempts = 0;
  const get = lazy(() => {
    if (++attempts === 1) throw new Error('damaged');
    return attempts;
  });
  expect(await get.peek()).toBeUndefined();
  const failures = await Promise.allSettled([get(), get()]);
  expect(failures.map(({status}) => status)).toEqual(['rejected', 'rejected']);
  expect([await get.peek(), await get(), await get(), await get.peek()]).toEqual([undefined, 2, 2, 2]);
  expect([await get.take(), await get()]).toEqual([2, 3]);
});
