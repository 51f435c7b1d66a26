import {rmSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {startRuntime} from '../../../test/support/runtime.ts';
import {sandbox} from '../../../test/support/sandbox.ts';
import goals from '../src/register.ts';

test('once a damaged database is removed, the next call works without a restart', async () => {
  const box = sandbox();
  const file = box.write(join(box.home, 'goals.db'), 'This is no database. '.repeat(50));
  const api = (await startRuntime(box, {goals})).runtime.apiFor('test');
  await expect(api.service('goals')).rejects.toThrow('goals.db');
  rmSync(file);
  expect(await (await api.service('goals')).create({title: 'Ship'})).toMatchObject({title: 'Ship'});
});
