import {execFileSync} from 'node:child_process';
import {readdirSync, readFileSync, statSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {startRuntime} from '../../../test/support/runtime.ts';
import {sandbox} from '../../../test/support/sandbox.ts';
import {openTerminal} from '../../../test/support/terminal.ts';
import checkpoints from '../src/register.ts';

const shell = (...commands) => ({calls: commands.map((command) => ({name: 'terminal', args: {command}}))});

const contents = (folder) =>
  Object.fromEntries(
    readdirSync(folder, {recursive: true}).map((name) => {
      const stats = statSync(join(folder, name));
      return [name, stats.isFile() ? `${stats.mode & 0o100} ${readFileSync(join(folder, name), 'latin1')}` : 'folder'];
    }),
  );

test("a turn's shell changes are rolled back to the byte and forward again, and no repository is touched", async () => {
  const box = sandbox();
  box.write('.gitattributes', '* text=auto eol=lf\n');
  box.write('.gitignore', 'secret\n');
  for (const name of ['crlf.txt', 'secret', 'vendor/lib.js', 'odd *名.txt', 'run.sh']) box.write(name, 'one\r\n');
  execFileSync('sh', ['-c', 'chmod +x run.sh; git init -q; git add crlf.txt; git -C vendor init -q'], {
    cwd: box.work,
    env: box.env,
    stdio: 'ignore',
  });
  const before = contents(box.work);
  await box.model([
    shell(
      'ls',
      'echo two > crlf.txt; echo two > vendor/lib.js',
      'rm run.sh odd* .gitignore; mkdir new; touch new/file',
    ),
    'done',
  ]);

  await box.run(['-z', 'Change things', '--yolo']);
  const after = contents(box.work);

  expect(await box.json(['checkpoints', 'list'])).toMatchObject([{number: 1, label: 'Change things'}]);
  expect((await box.json(['checkpoints', 'diff'])).diff).toMatch(/-one\r\n\+two/);
  expect(await box.run(['checkpoints', 'restore', '1', 'typo.txt'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('does not hold typo.txt'),
  });
  await box.json(['checkpoints', 'restore', '1']);
  expect(contents(box.work)).toEqual(before);
  await box.json(['checkpoints', 'restore', '1']);
  expect(contents(box.work)).toEqual(after);
});

test('/rollback lists only turns that changed something, restores one file, and the model is told', async () => {
  const box = sandbox();
  box.write('a', 'a0');
  box.write('b', 'b0');
  const server = await box.model([shell('ls'), 'ok', shell('printf 1 > a; printf 1 > b'), 'ok', 'ok']);
  const chat = await (await startRuntime(box, {checkpoints})).session({settings: {'checkpoints.enabled': true}});
  await chat.submit('Only look');
  expect((await chat.slash('/rollback')).text).toContain('no checkpoints');
  await chat.submit('Edit both');

  expect((await chat.slash('/rollback')).text).toMatch(/\n1 .*Edit both$/);
  await chat.slash('/rollback 1 a');
  expect([box.read('a'), box.read('b')]).toEqual(['a0', '1']);
  await expect(chat.slash('/rollback 9')).rejects.toThrow('no checkpoint "9"');
  await chat.submit('Next');
  expect(server.requests.at(-1).body.messages.at(-1).content).toContain('rolled the files back');
});

test('nothing is stored when the setting is off, unless the flag is given, and only the newest are kept', async () => {
  const box = sandbox();
  await box.model(({body}, index) => (body.messages.at(-1).role === 'user' ? shell(`touch ${index}`) : 'ok'), {
    config: {checkpoints: {enabled: false, max_snapshots: 2}},
  });
  const {session} = await startRuntime(box, {checkpoints});
  await (await session()).submit('off');
  expect(box.exists(join(box.home, 'checkpoints'))).toBe(false);

  const chat = await session({settings: {'checkpoints.enabled': true}});
  for (const prompt of ['first', 'second', 'third']) await chat.submit(prompt);
  expect((await chat.slash('/rollback')).text.match(/\w+$/gm)).toEqual(['BEFORE', 'third', 'second']);
  await chat.slash('/rollback 2');
  expect(readdirSync(box.work)).toEqual(['0', '2']);
});

test('with the ssh back end, a folder of the same name on this machine is left alone', async () => {
  const box = sandbox();
  await box.model([], {config: {terminal: {backend: 'ssh'}}});

  expect(await box.run(['checkpoints', 'restore', '1'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('ssh back end'),
  });
});

test.each([
  ['build', ['new']],
  ['work', ['build/out', 'new']],
])('inside a repository that ignores %s, a rollback removes %s', async (ignored, removed) => {
  const box = sandbox();
  box.write('old', 'text');
  box.write('../.gitignore', `${ignored}\n`);
  execFileSync('git', ['init', '-q'], {cwd: box.folder, env: box.env, stdio: 'ignore'});
  await box.model([
    shell(`node -e "fs.mkdirSync('build'); for (const f of ['build/out', 'new']) fs.writeFileSync(f, '')"`),
    'done',
  ]);
  await (await (await startRuntime(box, {checkpoints})).session()).submit('Build');

  expect(await box.json(['checkpoints', 'restore', '1'])).toEqual({restored: [], removed});
});

test('the chat says what a turn changed, whatever the model claims, and how to undo it', async () => {
  const box = sandbox();
  box.write('draft.md', 'mine');
  await box.model([shell('rm draft.md'), 'I wrote report.md.']);
  const terminal = openTerminal(box, ['--compact']);
  await terminal.waitFor(/Hermes.*⚕/s);
  terminal.type('\x1b[200~Write a report\x1b[201~\r');
  await terminal.waitFor(/I wrote report\.md\..*Deleted draft\.md\. To undo: \/rollback \w{10}/s);
  const [{id}] = await box.json(['checkpoints', 'list']);
  await terminal.waitFor(`To undo: /rollback ${id}`);
  terminal.type(`\x1b[200~/rollback ${id}\x1b[201~\r`);
  await terminal.waitFor('Restored 1 file');
  expect(box.read('draft.md')).toBe('mine');
});
