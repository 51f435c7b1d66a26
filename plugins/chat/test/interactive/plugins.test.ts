import {expect, test} from 'vitest';
import {addPlugin} from '../../../../test/support/plugins.ts';
import {modelServer, sandbox} from '../../../../test/support/sandbox.ts';
import {openTerminal} from '../../../../test/support/terminal.ts';
import {call, gate, openChat, UP} from './support.ts';

test('without a model the chat runs setup in a normal terminal, and then opens', async () => {
  const box = sandbox();
  const server = await modelServer(['Ready.']);
  box.configure({plugins: {disabled: ['setup']}});
  const unconfigured = openTerminal(box, []);
  expect(await unconfigured.exited).toBe(2);
  expect(unconfigured.text()).toMatch(/model/i);

  const config = JSON.stringify({model: {default: 'm', provider: 'custom', base_url: server.url}});
  const setup = `import fs from 'node:fs';
    export default class {
      static run(argv) {
        fs.appendFileSync(process.env.HERMES_HOME + '/config.yaml', 'model: ' + JSON.stringify(${config}.model));
        console.log(argv + ' raw=' + process.stdin.isRaw);
      }
    }`;
  addPlugin(box, 'wizard', '', {files: {'commands/setup.js': setup}, oclif: {commands: './commands'}});
  const chat = openTerminal(box, []);
  await chat.waitFor(/--from-chat raw=false.*Tip/s);
  chat.type('hi\r');
  await chat.waitFor(/Ready\./);
});

test('a plugin can bind a key, type and show a line', async () => {
  const box = sandbox();
  addPlugin(
    box,
    'dictate',
    `api.on('on_chat_start', ({chat}) => {
      chat.showLine('mic', 'Listening');
      chat.bindKey('ctrl+b', () => { chat.insert('spoken'); chat.showLine('mic', undefined); });
    });`,
  );
  const chat = await openChat([], {box});
  await chat.waitFor(/Listening/);
  chat.type('\x02');
  await chat.waitFor(/❯ spoken/);
  expect(chat.text()).not.toMatch(/Listening/);
});

test('a one-shot run at a terminal answers confirmations and secrets', async () => {
  const box = sandbox();
  addPlugin(
    box,
    'asker',
    `api.registerTool({name: 'ask', description: 'Ask', parameters: {type: 'object'}, async run(_, {session}) {
      const agreed = await session.ask({kind: 'confirm', message: 'Fetch it?'});
      return agreed + (await session.ask({kind: 'secret', prompt: 'Password'})).length;
    }});`,
  );
  const server = await box.model([call('ask', {}), 'Done.']);
  const screen = openTerminal(box, ['-z', 'go']);
  await screen.waitFor(/Fetch it\?.*No/s);
  screen.type(`${UP}\r`);
  await screen.waitFor(/Password/);
  screen.type('hunter2\r');
  expect(await screen.exited).toBe(0);
  expect(server.requests[1].toolResults).toEqual(['yes7']);
  expect(screen.raw()).not.toContain('hunter2');
});

test('a price shows in the status bar and the usage file, and a cap holds after /new', async () => {
  const box = sandbox();
  const costly = {...call('terminal', {command: 'true'}), usage: {input: 1_000_000, output: 0}};
  const server = await box.model([gate().reply, costly, {text: 'Hi.', usage: costly.usage}]);
  await box.json(['model', 'price', 'test-model', '--input', '2', '--output', '2']);
  const chat = openTerminal(box, ['--max-cost', '1.5']);
  await chat.waitFor(/Tip/);
  chat.type('wait\r');
  await expect.poll(() => server.requests.length).toBe(1);
  chat.type('/new\r');
  await chat.waitFor(/new session/);
  chat.type('spend\r');
  await chat.waitFor(/✗ .*budget.*⚕ test-model.*· \$2 ·/is);
  expect(chat.text()).not.toMatch(/not open/);

  await box.run(['-z', 'hi', '--usage-file', 'usage.json']);
  expect(JSON.parse(box.read('usage.json')).estimated_cost_usd).toBe(2);
});
