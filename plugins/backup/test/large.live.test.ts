import {appendFileSync, createReadStream, statSync, truncateSync} from 'node:fs';
import {text} from 'node:stream/consumers';
import {expect, test} from 'vitest';
import {home} from './support.ts';

test('a file beyond the 2 GiB of a buffer and the 4 GiB of a plain zip comes back, with what follows it', async () => {
  const [box, other] = [home(), home()];
  const hole = 4100 * 2 ** 20;
  const large = box.put('skills/a/large', '');
  truncateSync(large, hole);
  appendFileSync(large, 'The end');
  box.put('skills/b/SKILL.md', 'A skill');

  await other.hermes('import', (await box.hermes('backup')).path);

  expect(statSync(other.at('skills/a/large')).size).toBe(statSync(large).size);
  expect(await text(createReadStream(other.at('skills/a/large'), {start: hole}))).toBe('The end');
  expect(other.read(other.at('skills/b/SKILL.md'))).toBe('A skill');
});
