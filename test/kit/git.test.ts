import {existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import {runGit} from '../../src/kit/git.ts';
import {gitRoot, projectFolders} from '../../src/kit/project.ts';

async function repository() {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'hermes-git-')));
  onTestFinished(() => rmSync(cwd, {recursive: true}));
  const place = {cwd, env: {PATH: process.env.PATH ?? '', HOME: cwd}};
  await runGit(['init', '--quiet'], place);
  return place;
}

test("git works in the folder's repository, unless it is sent to another on purpose", async () => {
  const [{cwd, env}, other] = [await repository(), await repository()];
  const variables = {GIT_DIR: join(other.cwd, '.git')};
  const args = ['rev-parse', '--absolute-git-dir'];
  expect(String((await runGit(args, {cwd, env: {...env, ...variables}})).stdout)).toBe(`${cwd}/.git\n`);
  expect(String((await runGit(args, {cwd, env, variables})).stdout)).toBe(`${other.cwd}/.git\n`);
});

test("neither a project's own `git` nor its file monitor runs", async () => {
  const {cwd, env} = await repository();
  writeFileSync(join(cwd, 'git'), '#!/bin/sh\n: > ran\n', {mode: 0o755});
  await runGit(['config', 'core.fsmonitor', join(cwd, 'git')], {cwd, env});
  const status = await runGit(['status', '--short'], {cwd, env: {...env, PATH: `.:${env.PATH}`}});
  expect([String(status.stdout), status.failure, existsSync(join(cwd, 'ran'))]).toEqual(['?? git\n', undefined, false]);
  await runGit(['status'], {cwd, env: {...env, PATH: `${cwd}:${env.PATH}`}});
  expect(existsSync(join(cwd, 'ran'))).toBe(true);
});

test('a failure says why', async () => {
  const place = await repository();
  expect((await runGit(['show', 'nothing'], place)).failure).toContain('nothing');
  const slow = await runGit(['-c', 'alias.wait=!sleep 60', 'wait'], {...place, timeoutMs: 100});
  expect(slow.failure).toBe('it took over 0.1 s');
});

test('a project reaches up to its git root', async () => {
  const {cwd} = await repository();
  const inner = join(cwd, 'a', 'b');
  mkdirSync(inner, {recursive: true});
  expect([gitRoot(inner), projectFolders(inner)]).toEqual([cwd, [inner, join(cwd, 'a'), cwd]]);
  rmSync(join(cwd, '.git'), {recursive: true});
  expect([gitRoot(inner), projectFolders(inner)]).toEqual([undefined, [inner]]);
});
