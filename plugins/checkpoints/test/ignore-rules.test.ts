import fc from 'fast-check';
import {expect, test} from 'vitest';
import {hasContent} from '../src/folder/entries.ts';
import {Scanner} from '../src/folder/scan.ts';
import {project} from './support.ts';

const NAMES = ['a', 'b.log', 'ab', '#c', 'd e', '[f]', 'é'];
const GLOBS = [
  'a',
  'ab',
  'b.log',
  '*',
  '**',
  '*.log',
  'a*',
  '?',
  '[a-b]*',
  '[!a]*',
  '[[:alpha:]]b',
  '\\#c',
  '#c',
  'd e',
  '\\[f]',
  'é*',
  'a ',
];

const pattern = fc
  .tuple(
    fc.constantFrom('', '', '!'),
    fc.constantFrom('', '', '/'),
    fc.array(fc.constantFrom(...GLOBS), {minLength: 1, maxLength: 3}),
    fc.constantFrom('', '', '/'),
  )
  .map(([bang, start, parts, end]) => bang + start + parts.join('/') + end);
const rules = fc.array(pattern, {maxLength: 4}).map((lines) => lines.join('\n'));

test('a scan leaves out exactly the files that git does', async () => {
  const {box, sh, profile} = await project('git init -q');
  for (const folder of ['', 'a/', 'a/ab/', 'ab/', 'ab/a/']) {
    for (const name of NAMES)
      if (!['a/', 'ab/', 'a/ab/', 'ab/a/'].includes(`${folder}${name}/`)) box.write(folder + name, '');
  }
  sh('git add a/ab/b.log');
  await fc.assert(
    fc.asyncProperty(rules, rules, rules, async (top, nested, local) => {
      box.write('.gitignore', top);
      box.write('a/.gitignore', nested);
      box.write('.git/info/exclude', local);
      const scanned = [...(await new Scanner(profile, box.work).whole()).entries].filter(([, entry]) =>
        hasContent(entry),
      );
      const listed = sh('git ls-files -z --cached --others --exclude-standard').split('\0').filter(Boolean);
      expect(scanned.map(([path]) => path.slice(box.work.length + 1)).sort()).toEqual(listed.sort());
    }),
    {seed: 1, numRuns: 150},
  );
});
