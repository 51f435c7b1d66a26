import {expect, test} from 'vitest';
import {slackSandbox} from './slack-server.ts';

const KEY = 'fake-Qz7-key-41';
const options = {env: {OPENAI_API_KEY: KEY}};

test.each([
  ['plain', Buffer.from(`é key=${KEY}\n`)],
  ['coloured', Buffer.from(`é key=${KEY.replace('Qz7', '\x1b[31mQz7\x1b[0m')}\n`)],
  ['UTF-16', Buffer.from(`\ufeffé key=${KEY}\n`, 'utf16le')],
])('a key in a %s log is masked, as text and as a file', async (_, log) => {
  const {box, slack} = await slackSandbox();
  box.write('build.log', log);
  const {stderr} = await box.run(['slack', 'send', 'ops', '-', '--file', 'build.log'], {...options, input: log});
  const [{text, files}] = slack.messages;
  const masked = 'é key=[hidden-secret:OPENAI_API_KEY]';
  expect([text.trim(), String(files[0].bytes).trim()]).toEqual([masked, masked]);
  expect(stderr).toContain('Secrets in build.log were masked');
});

test('a file without a key goes byte for byte, and a binary one with a key does not go', async () => {
  const {box, slack} = await slackSandbox();
  const bytes = Buffer.from('\x1b[31mcaf\xe9\x1b[0m\r\n', 'latin1');
  box.write('clean.log', bytes);
  box.write('core', `\x7fELF\0\0${KEY}\0`);
  await box.json(['slack', 'send', 'ops', '--file', 'clean.log'], options);
  expect((await box.run(['slack', 'send', 'ops', '--file', 'core'], options)).code).toBe(2);
  expect(slack.messages).toMatchObject([{files: [{bytes}]}]);
});
