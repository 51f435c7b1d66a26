import {expect, test} from 'vitest';
import {formatTable} from '../../src/kit/table.ts';

test('a long table looks like a short one', async () => {
  const rows = [
    ['中文', null, 'a\tb'],
    ['\x1b[2J', 12_345, null],
  ];
  const lines = ['NAME  N      NOTE', '中文         a b', '␛[2J  12345'];
  expect(await formatTable(['Name', 'N', 'Note'], rows)).toBe(lines.join('\n'));
  const long = await formatTable(['Name', 'N', 'Note'], Array(500).fill(rows).flat());
  expect(long.split('\n')).toEqual([lines[0], ...Array(500).fill(lines.slice(1)).flat()]);
});
