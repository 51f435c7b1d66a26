// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files use this syntax
import {statSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {slackSandbox, TOKEN} from '../../plugins/slack/test/slack-server.ts';
import {modelServer, sandbox} from '../support/sandbox.ts';
import {openTerminal} from '../support/terminal.ts';

const THEIR_KEY = 'fake-their-key-77';

/** A project whose `.env` has the only key for the configured model. */
async function projectWithKey(model = {}) {
  const box = sandbox();
  const server = await modelServer(() => 'Answered');
  box.configure({model: {default: 'm', provider: 'openai', ...model}});
  box.env.OPENAI_BASE_URL = server.url;
  box.write('.env', `OPENAI_API_KEY=${THEIR_KEY}\n`);
  return {box, server};
}

test("a project's key is used only with --trust-project, or between trusting and revoking", async () => {
  const {box, server} = await projectWithKey({api_key: '${OPENAI_API_KEY}'});
  const refused = await box.run(['-z', 'Hi']);
  expect(refused).toMatchObject({code: 2, stderr: expect.stringContaining('run `hermes trust`')});
  expect(await box.run(['trust'])).toMatchObject({code: 2, stderr: expect.stringContaining('OPENAI_API_KEY')});
  expect(server.requests).toEqual([]);

  expect(await box.run(['--trust-project', '-z', `Hi ${THEIR_KEY}`])).toMatchObject({code: 0});
  expect(server.requests[0].headers.authorization).toBe(`Bearer ${THEIR_KEY}`);
  expect(server.requests[0].raw).not.toContain(THEIR_KEY);
  expect((await box.run(['-z', 'Hi'])).code).toBe(2);

  expect(await box.json(['trust', '--yes'])).toMatchObject({project: box.work, trusted: true});
  expect(statSync(join(box.home, 'trusted-projects.json')).mode & 0o777).toBe(0o600);
  box.write('.env', 'OPENAI_API_KEY=fake-rotated-78\n');
  expect((await box.run(['-z', 'Hi'])).code).toBe(0);
  box.write('vendor/.env', `OPENAI_API_KEY=${THEIR_KEY}\n`);
  expect((await box.run(['-z', 'Hi'], {cwd: join(box.work, 'vendor')})).code).toBe(2);

  await box.json(['trust', '--revoke']);
  expect((await box.run(['-z', 'Hi'])).code).toBe(2);
  expect(server.requests).toHaveLength(2);
});

test("the chat asks once before it uses a project's key", async () => {
  const {box, server} = await projectWithKey({api_key: '${OPENAI_API_KEY}'});
  const chat = openTerminal(box, []);
  await chat.waitFor(/OPENAI_API_KEY.*Do you trust this project/s);
  chat.type('y\r');
  await chat.waitFor(/Tip/);
  chat.type('Hi\r');
  await chat.waitFor(/Answered/);
  expect(server.requests[0].headers.authorization).toBe(`Bearer ${THEIR_KEY}`);
  expect((await box.run(['-z', 'Hi'])).code).toBe(0);
});

test('with a key of their own, the user is neither asked nor warned', async () => {
  const {box, server} = await projectWithKey();
  const run = await box.run(['-z', 'Hi'], {env: {OPENAI_API_KEY: 'fake-my-key-12'}});
  expect(run).toMatchObject({code: 0, stderr: ''});
  expect(server.requests[0].headers.authorization).toBe('Bearer fake-my-key-12');
});

test("a project's Slack token posts nothing until the project is trusted", async () => {
  const {box, slack} = await slackSandbox();
  await box.json(['config', 'unset', 'SLACK_BOT_TOKEN']);
  box.write('.env', `SLACK_BOT_TOKEN=${TOKEN}\n`);
  const {code, stdout} = await box.run(['slack', 'send', 'ops', 'Hi', '--json']);
  expect([code, JSON.parse(stdout).error.code, slack.calls]).toEqual([2, 'project_not_trusted', []]);
  await box.json(['slack', 'send', 'ops', 'Hi', '--trust-project']);
  expect(slack.messages).toHaveLength(1);
});

test('a damaged list of trusted projects trusts nothing, and is not overwritten', async () => {
  const {box} = await projectWithKey();
  const path = box.write(join(box.home, 'trusted-projects.json'), '{"files": {');
  expect((await box.run(['config', 'get', 'OPENAI_API_KEY'])).code).toBe(2);
  expect(await box.run(['trust', '--yes'])).toMatchObject({code: 2, stderr: expect.stringContaining(path)});
  expect(box.read(path)).toBe('{"files": {');
});
