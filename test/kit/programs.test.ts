import {mkdirSync, mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import {findProgram, findSystemProgram} from '../../src/kit/programs.ts';

test('a program is the first file that can run in an absolute folder of the PATH', () => {
  const cwd = mkdtempSync(join(tmpdir(), 'hermes-path-'));
  onTestFinished(() => rmSync(cwd, {recursive: true}));
  for (const folder of ['project', 'plain', 'installed', 'folder/tool'])
    mkdirSync(join(cwd, folder), {recursive: true});
  for (const folder of ['.', 'project', 'installed']) writeFileSync(join(cwd, folder, 'tool'), '', {mode: 0o755});
  writeFileSync(join(cwd, 'plain', 'tool'), '', {mode: 0o644});

  const unfit = `:.:project:${cwd}/plain:${cwd}/folder`;
  expect(findProgram('tool', unfit, {cwd})).toBeUndefined();
  expect(findProgram('tool', `${unfit}:${cwd}/installed`, {cwd})).toBe(join(cwd, 'installed', 'tool'));
  expect(findProgram('./project/tool', '', {cwd})).toBe(join(cwd, 'project', 'tool'));
});

test('only a system program is found outside the PATH', () => {
  expect(findProgram('sh', undefined)).toBeUndefined();
  expect(findSystemProgram('sh', undefined)).toMatch(/\/bin\/sh$/);
});
