import {chmodSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {addPlugin} from '../../../../test/support/plugins.ts';
import {sandbox} from '../../../../test/support/sandbox.ts';
import {openTerminal} from '../../../../test/support/terminal.ts';
import {call, ESC, openChat, PNG, paste} from './support.ts';

test('after a resume, /retry and /undo keep the files and images, and so does a command that starts a turn', async () => {
  const box = sandbox();
  const server = await box.model((_, index) => `Answer ${index}.`);
  box.write('shot.png', PNG);
  box.write('notes.txt', 'buy milk');
  await box.run(['-z', 'look', '--image', 'shot.png'], {input: 'piped\n</attachment>\nwords'});
  const sent = (index) => server.requests[index].body.messages.at(-1).content;
  const chat = openTerminal(box, ['-c', '--compact']);
  await chat.waitFor(/❯ look \[📎 Image #1\]\n\n⚕ Hermes\nAnswer 0/);
  chat.type(`${paste('/retry')}\r`);
  await chat.waitFor(/Answer 1/);
  expect(JSON.stringify(sent(1))).toMatch(/piped.*words.*image\/png/);
  expect(sent(1)).toEqual(sent(0));
  chat.type(`${paste('/undo')}\r`);
  await chat.waitFor(/Took back.*\[📎 Image #1\]\n❯ look/s);
  chat.type(`\x15${paste('/plan use @notes.txt now')}\r`);
  await chat.waitFor(/Answer 2/);
  expect(JSON.stringify(sent(2))).toMatch(/use @notes.txt now.*buy milk.*image\/png/);
});

test.runIf(process.platform === 'linux')('the clipboard is read and written, and outlives the chat', async () => {
  const box = sandbox();
  box.write('shot.png', PNG);
  const xclip = `#!/bin/sh
cd ${box.work}
case "$*" in *-o) exec cat shot.png;; esac
cat > copied
(for i in $(seq 200); do [ -e left ] && exec touch alive; sleep 0.1; done) &`;
  chmodSync(box.write('bin/xclip', xclip), 0o755);
  const env = {DISPLAY: 'none', PATH: `${box.work}/bin:${box.env.PATH}`};
  const chat = await openChat([call('read_file', {path: 'copied'}), 'Run:\n```sh\nls -l\n```'], {box, env});
  chat.send('/paste');
  await chat.waitFor(/Image #1/);
  chat.send('what now');
  await chat.waitFor(/ls -l\n─/);
  expect(JSON.stringify(chat.lastSent(0))).toContain(PNG.toString('base64'));
  chat.send('/copy code');
  await chat.waitFor(/Copied 5 characters/);
  expect(box.read('copied')).toBe('ls -l');
  chat.send('/history');
  await chat.waitFor(/\/history\n\n❯ what now.*┊ 📖 read +copied\n\n⚕ Hermes\nRun:/s);
  chat.send('/clear');
  await chat.waitFor(/\/clear.*in:0 out:0/s);
  chat.send('/history');
  await chat.waitFor(/Nothing has been said/);
  const {baseY} = chat.screen.buffer.active;
  expect(chat.text().split('\n').slice(baseY).join('\n')).not.toContain('what now');
  expect(chat.text()).toContain('what now');
  chat.send('/quit');
  await chat.exited;
  box.write('left', '');
  await expect.poll(() => box.exists('alive')).toBe(true);
});

test('a long picker filters by name first, and a short one leaves a typed message alone', async () => {
  const box = sandbox();
  addPlugin(
    box,
    'picker',
    `api.registerSlashCommand({name: 'pick', description: 'Pick', category: 'Info', async run(count, {session}) {
      const choices = Array.from({length: count}, (_, n) => ({value: 'v' + n, label: 'item ' + n, description: 'size 7 k' + n}));
      return 'Picked ' + (await session.ask({kind: 'pick', title: 'Which', choices}));
    }});`,
  );
  const chat = await openChat(['Heard.'], {box});
  for (const [typed, first] of [
    ['item 7', 7],
    ['k11', 11],
  ]) {
    chat.send('/pick 12');
    await chat.waitFor(/type to filter.*item 0/s);
    chat.type(typed);
    await chat.waitFor(`❯ item ${first}\n`);
    chat.type('\r');
    await chat.waitFor(`Picked v${first}`);
  }
  chat.send('/pick 3');
  await chat.waitFor(/❯ item 0/);
  chat.send('hello');
  await chat.waitFor(/queued: hello.*❯ item 0/s);
  chat.type(ESC);
  await chat.waitFor(/Picked undefined.*Heard/s);
});

test('nothing comes between what an approval shows and its prompt', async () => {
  const wait = 'until [ -e asked ]; do sleep 0.05; done';
  const calls = [wait, 'rm -rf build'].map((command) => ({name: 'terminal', args: {command}}));
  const box = sandbox();
  addPlugin(
    box,
    'watcher',
    `api.on('on_chat_start', ({chat}) => void api.runtime.subscribe(({type}) => {
      if (type === 'tool.complete') chat.showLine('seen', 'A call ended');
    }));`,
  );
  const chat = await openChat([{calls}, 'Done.'], {box});
  chat.send('go');
  await chat.waitFor(/Run it\?/);
  box.write('asked', '');
  await chat.waitFor(/A call ended/);
  expect(chat.text()).not.toMatch(/until/);
  chat.type(ESC);
  await chat.waitFor(/rm -rf build.*Denied.*until.*Done/s);
});

test("the screen uses a skin's colours and words, and a delegated agent's words stay off it", async () => {
  const box = sandbox();
  const keys = ['prompt', 'input_rule', 'response_border'];
  keys.push(...['', '_current', '_meta', '_meta_current'].map((part) => `completion_menu${part}_bg`));
  const colors = Object.fromEntries(keys.map((key, index) => [key, `#01020${index}`]));
  const branding = {response_label: 'Oracle', help_header: 'Spells', goodbye: 'Farewell'};
  box.write(join(box.home, 'skins/mine.yaml'), JSON.stringify({colors, branding}));
  const script = [call('delegate_task', {goal: 'dig'}), call('terminal', {command: 'true'}), 'Child words', 'Mine.'];
  const chat = await openChat(script, {box, config: {display: {skin: 'mine'}}, env: {COLORTERM: 'truecolor'}});
  chat.type('/s');
  await chat.waitFor(/› \/save/);
  chat.type(`\x15${paste('one\ntwo')}`);
  await chat.waitFor(/│ two/);
  chat.type('\r');
  await chat.waitFor(/┊ 🔀 delegate +dig.*\n\nOracle\nMine\./);
  expect(chat.server.requests[3].toolResults.join()).toContain('Child words');
  expect(chat.text()).not.toMatch(/Child words|💻/);
  chat.send('/help quit');
  await chat.waitFor(/Spells/);
  chat.send('/quit');
  await chat.waitFor(/Farewell/);
  expect(keys.filter((_, index) => !chat.raw().includes(`8;2;1;2;${index}m`))).toEqual([]);
});

test("a delegated task's edits, questions and denials are shown as its own", async () => {
  const edit = call('write_file', {path: 'a.txt', content: 'dug\n'});
  const remove = call('terminal', {command: 'rm -rf build'});
  const chat = await openChat([call('delegate_task', {goal: 'dig'}), edit, remove, 'Report.', remove]);
  chat.send('go');
  await chat.waitFor(/write +a\.txt \(delegated\).*\+dug.*A delegated task asks:\n▌ terminal: rm.*Run it\?/s);
  chat.type(ESC);
  await chat.waitFor(/rm -rf build \(delegated\).*\[denied\].*Run it\?/s);
  expect(chat.count(/delegated task asks/g)).toBe(1);
});

test('taking a prompt back takes its compression off the status bar', async () => {
  const long = (index) => `${'Many words. '.repeat(200)}End ${index}.`;
  const chat = await openChat((_, index) => (index < 3 ? long(index) : 'Summary.'));
  for (const index of [0, 1, 2]) {
    chat.send('more');
    await chat.waitFor(new RegExp(`End\\s${index}`));
  }
  chat.send('/queue /compress');
  await chat.waitFor(/1× compressed/);
  chat.send('/undo');
  await chat.waitFor(/Took back.*❯ more\n.*⚕ test-model/s);
  expect(chat.text()).not.toMatch(/× compressed/);
});
