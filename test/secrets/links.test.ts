import {execFileSync} from 'node:child_process';
import {rmSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {startRuntime} from '../support/runtime.ts';
import {sandbox} from '../support/sandbox.ts';

/** A project whose `AGENTS.md` leads to the user's diary. */
async function projectWithLink({git = ['init', 'add .'], links = {'AGENTS.md': '../me/diary.md'}} = {}) {
  const box = sandbox();
  const server = await box.model(() => 'ok');
  box.write('../me/diary.md', 'private thoughts');
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(box.work, name));
  for (const args of git) execFileSync('git', args.split(' '), {cwd: box.work, env: box.env, stdio: 'pipe'});
  return {box, wasSent: () => server.requests.at(-1).raw.includes('private thoughts')};
}

const THROUGH_A_FOLDER = {'AGENTS.md': 'docs/diary.md', docs: '../me'};

test.each([
  ['that git tracks', {}, false],
  ['in an unpacked archive', {git: []}, false],
  ['through a tracked link to a folder', {git: ['init', 'add docs'], links: THROUGH_A_FOLDER}, false],
  ['that the user made', {git: ['init']}, true],
])('a link out of the project %s is followed: %s', async (_, project, isFollowed) => {
  const {box, wasSent} = await projectWithLink(project);
  const {code, stderr} = await box.run(['-z', 'Hi']);
  expect([code, wasSent(), stderr.includes('hermes trust')]).toEqual([0, isFollowed, !isFollowed]);
});

test.each(['yes', 'no'])('two sessions ask about a link once, and the answer is %s', async (reply) => {
  const {box, wasSent} = await projectWithLink();
  const {session, answer, events} = await startRuntime(box);
  answer('confirm', reply);
  for (const prompt of ['One', 'Two']) {
    await (await session({interactive: true})).submit(prompt);
    expect(wasSent()).toBe(reply === 'yes');
  }
  const questions = events.filter(({type}) => type === 'confirm.request');
  expect(questions).toMatchObject([{message: expect.stringContaining('me/diary.md')}]);
});

test('trust in a link ends when it leads somewhere else', async () => {
  const {box, wasSent} = await projectWithLink();
  await box.json(['trust', '--yes']);
  await box.run(['-z', 'Hi']);
  expect(wasSent()).toBe(true);

  rmSync(join(box.work, 'AGENTS.md'));
  symlinkSync(box.write('../me/other.md', 'more private thoughts'), join(box.work, 'AGENTS.md'));
  await box.run(['-z', 'Hi']);
  expect(wasSent()).toBe(false);
  await box.run(['-z', 'Hi', '--trust-project']);
  expect(wasSent()).toBe(true);
});
