import {readdirSync} from 'node:fs';
import {join} from 'node:path';
import {spawn as spawnInTerminal} from '@lydell/node-pty';
import {expect, onTestFinished, test} from 'vitest';
import {BIN, sandbox} from '../support/sandbox.ts';
import {isRunning, KEY} from './workbench.ts';

const ARGS = ['-z', 'go', '--yolo'];
const calling = (name, args) => ({calls: [{name, args}]});
const running = (command) => calling('terminal', {command});

test('a key with any name reaches neither a command nor the model, unless it is passed on purpose', async () => {
  const box = sandbox();
  box.write(join(box.home, '.env'), `MY_LLM=${KEY}\nSHARED_TOKEN=fake-shared-1\n`);
  const script = [
    running('env >seen; cat "$HERMES_HOME/.env"'),
    calling('search_files', {pattern: '^SHARED_T'}),
    'done',
  ];
  const config = {model: {api_key: `\${MY_LLM}`}, terminal: {env_passthrough: ['SHARED_TOKEN']}};
  const server = await box.model(script, {config});
  expect((await box.run(ARGS, {env: {OPENAI_API_KEY: 'fake-openai-2', COLOUR: 'blue'}})).code).toBe(0);

  expect(box.read('seen')).toContain('COLOUR=blue');
  expect(box.read('seen')).toContain('SHARED_TOKEN=fake-shared-1');
  expect(box.read('seen')).not.toMatch(new RegExp(`${KEY}|fake-openai-2`));
  const {raw, toolResults} = server.requests.at(-1);
  expect(toolResults).toEqual([
    expect.stringMatching(/^MY_LLM=\[hidden-secret:/),
    expect.stringMatching(/^seen\n\d+:SHARED_TOKEN=\[hidden-secret:/),
  ]);
  expect(raw).not.toContain(KEY);
});

test('no tool writes a mask in the place of a secret, though one may be searched for', async () => {
  const box = sandbox();
  const mask = '[hidden-secret:MY_KEY]';
  const content = `---\nname: deploy\ndescription: Deploys\n---\nUse ${mask}`;
  box.write('notes.md', mask);
  const server = await box.model([
    running(`echo '${mask}' >masked`),
    calling('skill_manage', {action: 'create', name: 'deploy', content}),
    calling('search_files', {pattern: mask}),
    running('echo plain >plain'),
    'done',
  ]);
  const {stdout} = await box.run([...ARGS, '--json']);

  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).data);
  const outcomes = events.filter(({type}) => type === 'tool.complete').map(({status, code}) => code ?? status);
  expect(outcomes).toEqual(['mask_in_content', 'mask_in_content', 'ok', 'ok']);
  expect(server.requests.at(-1).toolResults[0]).toContain('not the real value');
  expect(readdirSync(box.work).sort()).toEqual(['notes.md', 'plain']);
});

test("a command cannot take over Hermes's terminal", async () => {
  const box = sandbox();
  const server = await box.model([running('ps -o tty= -p $PPID; read x </dev/tty'), 'done']);
  const terminal = spawnInTerminal(process.execPath, [BIN, ...ARGS], {cwd: box.work, env: box.env});
  onTestFinished(() => terminal.kill());
  expect((await new Promise((exited) => terminal.onExit(exited))).exitCode).toBe(0);
  expect(server.requests[1].toolResults[0]).toMatch(/^(pts|tty).*\/dev\/tty: .*\[exit code 1\]$/s);
});

test('500 MB of output and a line of 200 MB cost little memory', async () => {
  const box = sandbox();
  const server = await box.model([
    running('yes | head -c 500000000'),
    running(String.raw`head -c 200000000 /dev/zero | tr '\0' a >line`),
    calling('read_file', {path: 'line'}),
    'done',
  ]);
  const report = "process.on('exit', () => fs.writeFileSync('peak', String(process.resourceUsage().maxRSS)))";
  const preload = box.write('peak.cjs', `const fs = require('fs'); ${report}`);
  expect((await box.run(ARGS, {env: {NODE_OPTIONS: `--require ${preload}`}})).code).toBe(0);

  const [printed, , read] = server.requests.at(-1).toolResults;
  expect(printed).toMatch(/^y\ny\n.*Output cut.*\ny$/s);
  expect(box.read(/ is in (.+)\]/.exec(printed)[1]).length).toBeLessThan(2.2e6);
  expect(read).toContain('200,000,000 characters');
  expect(Number(box.read('peak')) / 1024).toBeLessThan(250);
});

test.each(['SIGINT', 'SIGTERM', 'SIGKILL'])('a running command does not outlive Hermes after %s', async (signal) => {
  const box = sandbox();
  await box.model([running(`sh -c 'trap "" TERM; echo $$ >pid; exec sleep 600' | cat`)]);
  const {child, done} = box.start(ARGS);
  await expect.poll(() => box.read('pid')).toMatch(/\n/);
  expect(isRunning(box.read('pid'))).toBe(true);
  child.kill(signal);
  expect((await done).code).not.toBe(0);
  await expect.poll(() => isRunning(box.read('pid'))).toBe(false);
});

test('a background child neither keeps Hermes running nor outlives it', async () => {
  const box = sandbox();
  const server = await box.model([
    running('sleep 600 & echo $! >pid'),
    running('kill -0 $(cat pid) && echo up'),
    'done',
  ]);
  expect((await box.run(ARGS)).code).toBe(0);
  expect(server.requests.at(-1).toolResults[1]).toBe('up');
  await expect.poll(() => isRunning(box.read('pid'))).toBe(false);
});
