import {existsSync, readdirSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {aboutOf, helpSections, usageOf} from '../../../../src/kit/slash-text.ts';
import {startRuntime} from '../../../../test/support/runtime.ts';
import {ROOT, sandbox} from '../../../../test/support/sandbox.ts';
import register from '../../src/register.ts';
import {KEYS} from '../../src/repl/help.ts';
import {TIPS} from '../../src/repl/tips.ts';
import {call, gate, openChat} from './support.ts';

async function open(script, config = {}, options = {}) {
  const box = sandbox();
  const server = await box.model(script, {config});
  const started = await startRuntime(box, {chat: ({api}) => register({api, config: {}})});
  return {box, server, ...started, ...(await started.session(options))};
}

test('sessions can be named, copied, saved, undone and found again', async () => {
  const {box, runtime, session_id, submit, slash, request} = await open(() => 'Hi.');
  await submit('hello');
  expect((await slash('/TITLE First')).text).toBe('Title: First');
  expect((await slash('/status')).text).toMatch(/\(First\).*1 model call/s);
  expect((await slash('/context')).text).toMatch(
    /System prompt.*Tools.*terminal.*Messages.*user.*About [\d,]+ tokens/s,
  );
  await slash('/save talk.md');
  expect(box.read('talk.md')).toBe('## You\n\nhello\n\n## Hermes\n\nHi.\n');
  await expect(slash('/save talk.md')).rejects.toThrow(/exists already/);

  const copy = await slash('/branch Second');
  expect((await slash('/undo', 'gateway')).text).toMatch(/Took back "hello"/);
  expect((await request('session.history')).messages).toEqual([]);
  await runtime.request('session.close', copy);
  expect((await slash('/resume Second')).session_id).toBe(copy.session_id);
  expect((await runtime.request('session.history', copy)).messages).toHaveLength(2);
  expect((await slash('/new')).session_id).not.toBe(session_id);
});

test('plan mode refuses an edit until it is left, and a gateway cannot raise its rights', async () => {
  const write = call('write_file', {path: 'a', content: 'x'});
  const {box, server, submit, slash, session} = await open([write, 'A plan.', write, 'Done.']);
  await slash('/plan');
  await submit('change it');
  expect([box.exists('a'), server.requests[0].raw.includes('Plan mode')]).toEqual([false, true]);
  await slash('/save plan.md');
  for (const shown of [box.read('plan.md'), (await slash('/history', 'gateway')).text]) {
    expect(shown).toMatch(/^## You\n\nchange it\n\n## Hermes/);
  }
  await slash('/plan');
  await submit('go');
  expect(box.exists('a')).toBe(true);

  const guest = await session({permissions: 'read-only'});
  await expect(guest.slash('/plan', 'gateway')).rejects.toThrow(/opened read-only/);
  expect(await guest.slash('/yolo', 'gateway')).toEqual({handled: false});
  expect((await guest.slash('/yolo')).text).toMatch(/Permissions: yolo/);
});

test('a personality and a toolset change the next request, and clarify needs someone to ask', async () => {
  const {server, submit, slash, session} = await open(() => 'Hi.', {agent: {personalities: {Bard: 'Rhyme always.'}}});
  await slash('/personality bard');
  await slash('/tools disable terminal');
  await submit('hello');
  expect(server.requests[0].raw).toMatch(/"read_file".*Rhyme always/);
  expect(server.requests[0].raw).not.toMatch(/"name":"(terminal|clarify)"/);
  await (await session({interactive: true})).submit('hello');
  expect(server.requests[1].raw).toMatch(/"name":"clarify"/);
  expect((await slash('/config model')).text).toMatch(/"api_key": "\(hidden\)".*test-model|test-model.*\(hidden\)/s);
});

test('quick commands run, and a faulty one says what is wrong', async () => {
  const quick_commands = {
    greet: {type: 'exec', command: 'echo "hi $1"'},
    g: {type: 'Alias', target: '/greet'},
    review: {prompt: 'Review'},
    loop: {type: 'alias', target: 'loop'},
    empty: {type: 'exec'},
  };
  const {slash} = await open([], {quick_commands});
  expect((await slash('/g $(date)')).text).toBe('hi $(date)');
  expect((await slash('/review a.ts')).prompt).toBe('Review a.ts');
  await expect(slash('/loop')).rejects.toThrow(/another alias/);
  await expect(slash('/empty')).rejects.toThrow(/quick_commands\.empty needs/);
});

test('a background task reports when it is done, also in a later session', async () => {
  const task = gate('The **result**.');
  const chat = await openChat([task.reply]);
  chat.send('/bg look it up');
  await chat.waitFor(/has started.*1 task/s);
  chat.send('/new');
  await chat.waitFor(/new session/);
  task.open();
  await chat.waitFor(/"look it up" is done.*The result\./s);
});

test('the manual lists the commands of the catalog, and the keys of the help', async () => {
  const {runtime} = await open([]);
  const {commands} = await runtime.request('commands.catalog', {});
  const rows = helpSections(commands).flatMap(([, listed]) =>
    listed.map(
      (command) =>
        `| \`${usageOf(command).replaceAll('|', '\\|')}\` | ${aboutOf(command)} | ${command.surfaces || command.needsAction ? '' : 'yes'} |`,
    ),
  );
  const manual = readFileSync(join(ROOT, 'docs/chat.md'), 'utf8');
  expect(manual.match(/^\| `\/.*/gm)).toEqual(rows);
  for (const [keys, meaning] of KEYS) expect(manual).toContain(`| ${keys} | ${meaning} |`);
});

test('every command, flag, setting and key in a tip exists', async () => {
  const chat = await openChat([], {cols: 200});
  for (const line of ['/help', '/plugins', '/debug', '/profile', '/tools', '/reload']) chat.send(line);
  await chat.waitFor(/Keys.*@hermes\/chat.*Nothing was sent.*Folder.*● terminal.*files again/s);
  const help = chat.text();
  const settings = JSON.stringify(await chat.box.json(['config', 'show']));
  const folders = ['.', ...readdirSync(join(ROOT, 'plugins')).map((name) => join('plugins', name))];
  const manifests = folders.map((folder) => join(ROOT, folder, 'oclif.manifest.json')).filter(existsSync);
  const commands = Object.assign({}, ...manifests.map((path) => JSON.parse(readFileSync(path, 'utf8')).commands));

  function unknownIn(tip) {
    const keys = tip.match(/(Ctrl|Alt|Shift)\+\w+|\bEsc\b|\bTab\b|[↑→]/g) ?? [];
    const slashes = tip.match(/(?<=`)\/[\w-]+/g) ?? [];
    const unknown = [...keys, ...slashes].filter(
      (word) => !new RegExp(` ${word.replace('+', '\\+')}[\\s,]`).test(help),
    );
    for (const [, line] of tip.matchAll(/`hermes ([^`]*)`/g)) {
      const words = line.split(' ');
      const command = line[0] === '-' ? commands.chat : (commands[words.slice(0, 2).join(':')] ?? commands[line]);
      if (!command) return [line];
      const flags = Object.values(command.flags).flatMap(({name, char, charAliases = []}) => [
        name,
        char,
        ...charAliases,
      ]);
      unknown.push(...words.filter((word) => word[0] === '-' && !flags.includes(word.replace(/^-+/, ''))));
      if (words[0] === 'config' && words[2] && !settings.includes(`"${words[2]}"`)) unknown.push(words[2]);
    }
    return unknown;
  }
  expect(new Set(TIPS).size).toBeGreaterThan(90);
  expect(TIPS.flatMap(unknownIn)).toEqual([]);
  expect(unknownIn('Ctrl+Q `/nope` `hermes --nope` `hermes config get no.pe`')).toHaveLength(4);
});
