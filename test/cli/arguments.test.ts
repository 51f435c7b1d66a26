import {mkdirSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {pathToFileURL} from 'node:url';
import {expect, test} from 'vitest';
import {addPlugin} from '../support/plugins.ts';
import {ROOT, sandbox} from '../support/sandbox.ts';

function withProfile() {
  const box = sandbox();
  const work = join(box.home, 'profiles', 'work');
  mkdirSync(work, {recursive: true});
  return {box, work};
}

test.each([
  '-p work config path',
  'config path -p work',
  'config -p work path',
  '--profile work config path',
  'config path --profile=work',
  '-pwork config path',
  '-vp work config path',
])('hermes %s selects the profile', async (line) => {
  const {box, work} = withProfile();
  expect(await box.run(line.split(' '))).toMatchObject({code: 0, stdout: `${join(work, 'config.yaml')}\n`});
});

test.each(['-p', '--profile', '--help', '--json', '-v is what?', 'config', '--'])(
  'the prompt "%s" stays a prompt',
  async (prompt) => {
    const {box} = withProfile();
    const server = await box.model(['ok']);
    expect(await box.run(['-z', prompt, '-m', 'work'])).toMatchObject({code: 0, stdout: 'ok\n'});
    expect(server.requests[0].body.messages[1].content).toBe(prompt);
  },
);

test('-p after -- is an argument', async () => {
  const {box} = withProfile();
  await box.run(['config', 'set', '--force', '--', 'note', '-p']);
  expect((await box.run(['config', 'get', 'note'])).stdout).toBe('-p\n');
});

test("a plugin's plain oclif command runs in the profile, and keeps a -p that is its flag's value", async () => {
  const {box, work} = withProfile();
  const oclif = pathToFileURL(join(ROOT, 'node_modules/@oclif/core/lib/index.js'));
  const command = `import {Command, Flags} from '${oclif}';
    export default class extends Command {
      static flags = {label: Flags.string()};
      static strict = false;
      async run() { this.log(process.env.HERMES_HOME, (await this.parse()).flags.label); }
    }`;
  const options = {files: {'commands/where.js': command}, oclif: {commands: './commands'}};
  addPlugin(box, 'where', '', {...options, home: work});

  expect((await box.run(['where', '-p', 'work', '--label', 'x'])).stdout).toBe(`${work} x\n`);
  expect((await box.run(['where'])).code).toBe(2);

  addPlugin(box, 'where', '', options);
  expect((await box.run(['where', '--label', '-p', 'work'])).stdout).toBe(`${box.home} -p\n`);
});

test("one profile's plugins are not there for another", async () => {
  const {box} = withProfile();
  const files = {'commands/hello.js': "export default class { static async run() { console.log('hello'); } }"};
  addPlugin(box, 'hello', '', {files, oclif: {commands: './commands'}});
  expect((await box.run(['hello'])).stdout).toBe('hello\n');
  expect(await box.run(['-p', 'work', 'hello'])).toMatchObject({code: 2, stdout: ''});
});

test.each([
  [['frobnicate'], /no command "frobnicate".*\n.*config/],
  [['config', 'frobnicate'], /no command "config frobnicate".*\n.*get/],
  [['confgi'], /Did you mean `hermes config`\?/],
  [['config', 'path', '--jsno'], /Did you mean --json\?/],
  [['config', 'path', '--frob'], /--frob/],
  [['config', 'path', '-p'], /--profile expects/],
  [['-p', 'nobody', 'config', 'path'], /nobody/],
  [['-z', 'hi', '--permissions', 'all'], /read-only, ask, default, yolo/],
  [['-z', 'hi', '--max-cost', '1,5'], /--max-cost.*such as 2.50/s],
  [['-z', 'fix', 'it'], /Unexpected argument "it".*\n.*quotes/],
  [['-z', 'hi'], /hermes config set/],
])('hermes %j is bad usage, in text and in JSON', async (args, message) => {
  const box = sandbox();
  const text = await box.run(args);
  expect(text).toMatchObject({code: 2, stdout: '', stderr: expect.stringMatching(message)});
  expect(text.stderr).not.toMatch(/^\s+at /m);

  const json = await box.run(['--json', ...args]);
  expect(json.code).toBe(2);
  expect(Object.keys(JSON.parse(json.stdout).error)).toEqual(['code', 'message', 'suggestion']);
});

test.each([
  [['frobnicate'], 'src/cli/unknown-command.ts'],
  [['sessions', 'show', 'nothing'], 'src/store/session-lookup.ts'],
  [['cron', 'pause', 'nothing'], 'plugins/cron/src/job-file.ts'],
])("--verbose adds a stack trace with the source's lines: %j", async (args, source) => {
  const {stderr} = await sandbox().run([...args, '--verbose']);
  const [, file, line, column] = /^\s+at .*?(\/[^(\n]+):(\d+):(\d+)\)?$/m.exec(stderr);
  expect(file).toBe(join(ROOT, source));
  expect(
    readFileSync(file, 'utf8')
      .split('\n')
      [line - 1].slice(column - 1),
  ).toMatch(/^new \w+Error\(/);
});

test('help and version work with a broken config', async () => {
  const box = sandbox();
  box.write(join(box.home, 'config.yaml'), 'x: [1');
  expect(await box.run(['--help'])).toMatchObject({code: 0, stdout: expect.stringMatching(/sessions.*chat/s)});
  expect(await box.run(['chat', '-h'])).toMatchObject({code: 0, stdout: expect.stringContaining('--output-schema')});
  const {version} = await box.json(['--version']);
  expect((await box.run(['-V'])).stdout).toContain(`hermes/${version} `);
});
