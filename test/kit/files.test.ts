import {execFileSync} from 'node:child_process';
import {lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {expect, test} from 'vitest';
import {writeFileAtomic, writeStreamAtomic} from '../../src/kit/files.ts';
import {sandbox, temporaryFolder} from '../support/sandbox.ts';

test('a stream that fails leaves the old file and no draft', async () => {
  const folder = temporaryFolder();
  const path = join(folder, 'file');
  writeFileSync(path, 'old');
  async function* pieces(fails) {
    yield 'new';
    if (fails) throw new Error('broke');
  }
  await expect(writeStreamAtomic(path, pieces(true))).rejects.toThrow('broke');
  expect([readdirSync(folder), readFileSync(path, 'utf8')]).toEqual([['file'], 'old']);
  await writeStreamAtomic(path, pieces(false));
  expect([readdirSync(folder), readFileSync(path, 'utf8')]).toEqual([['file'], 'new']);
});

test('a named pipe is not replaced', () => {
  const path = join(temporaryFolder(), 'pipe');
  execFileSync('mkfifo', [path]);
  expect(() => writeFileAtomic(path, 'text')).toThrow('not a regular file');
  expect(statSync(path).isFIFO()).toBe(true);
});

test('a backup is written through a link, and is private', async () => {
  const box = sandbox();
  box.configure({model: {default: 'm'}});
  const [link, target] = [join(box.work, 'latest.zip'), join(temporaryFolder(), 'old.zip')];
  writeFileSync(target, 'old', {mode: 0o644});
  symlinkSync(target, link);
  expect(await box.run(['backup', '--output', link])).toMatchObject({code: 0});
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect([readFileSync(target, 'latin1').slice(0, 2), statSync(target).mode & 0o777]).toEqual(['PK', 0o600]);
});

test.each([
  ['memories/MEMORY.md', 0],
  ['config.yaml', 2],
  ['.env', 2],
])('a named pipe as %s is named, and holds nothing up', async (name, code) => {
  const box = sandbox();
  await box.model(['Hello.']);
  const path = join(box.home, name);
  mkdirSync(dirname(path), {recursive: true});
  rmSync(path, {force: true});
  execFileSync('mkfifo', [path]);
  expect(await box.run(['-z', 'hi'])).toMatchObject({code, stderr: expect.stringContaining(`${path} is a pipe`)});
});
