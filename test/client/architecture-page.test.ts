import {existsSync, mkdirSync, readFileSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {addPlugin} from '../support/plugins.ts';
import {ROOT, sandbox} from '../support/sandbox.ts';

const page = readFileSync(join(ROOT, 'docs', 'architecture.md'), 'utf8');

test('every file that the architecture page names exists', () => {
  const paths = [...page.matchAll(/`((?:src|plugins|scripts|test)\/[\w./-]+\.\w+)`/g)].map(([, path]) => path);
  expect(paths).toContain('src/agent/loop.ts');
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

test('its example of a surface answers prompts and follows /new', async () => {
  const box = sandbox();
  await box.model(({body}) => `${body.messages.length} messages`);
  const [, example] = page.match(/```js\n(.*?)```/s);
  addPlugin(box, 'lines', '', {files: {'commands/lines.js': example}, oclif: {commands: './commands'}});
  mkdirSync(join(box.folder, 'node_modules'));
  symlinkSync(join(ROOT, 'dist', 'sdk'), join(box.folder, 'node_modules', 'hermes'));
  expect(await box.run(['lines'], {input: 'one\ntwo\n/new\nthree\n'})).toMatchObject({
    code: 0,
    stdout: '2 messages\n4 messages\nStarted a new session.\n2 messages\n',
  });
});
