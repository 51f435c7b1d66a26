import {execFileSync} from 'node:child_process';
import {mkdtempSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {afterAll, beforeAll, describe, expect, test} from 'vitest';
import {LIVE_MODEL, startLlamaServer} from '../support/live-model.ts';
import {jsonLines, ROOT, sandbox} from '../support/sandbox.ts';

const prefix = mkdtempSync(join(tmpdir(), 'hermes-live-'));
let server;

beforeAll(async () => {
  const npm = (...args) => execFileSync('npm', args, {cwd: ROOT, encoding: 'utf8'}).trim();
  const tarball = npm('pack', '--silent', '--pack-destination', prefix);
  npm('install', '--silent', '-g', '--prefix', prefix, join(prefix, tarball));
  server = await startLlamaServer();
});

afterAll(() => {
  server?.stop();
  rmSync(prefix, {recursive: true, force: true});
});

describe.each(['custom', 'anthropic'])(`the installed command with ${LIVE_MODEL}, provider %s`, (provider) => {
  function user() {
    const box = sandbox();
    box.configure({
      model: {
        default: LIVE_MODEL,
        provider,
        base_url: server.url,
        api_key: 'none',
        context_length: 8192,
        max_tokens: 300,
        small: true,
      },
    });
    async function ask(prompt, ...args) {
      const {stdout} = await box.run(['-z', prompt, '--json', ...args], {bin: join(prefix, 'bin', 'hermes')});
      const lines = jsonLines(stdout).map(({data}) => data);
      const calls = lines.filter(({type}) => type === 'tool.complete');
      console.log(
        `${prompt}\n${calls.map(({name, summary, status}) => `  ${name} ${summary}: ${status}\n`).join('')}  ${lines.at(-1).message || lines.at(-1).error}`,
      );
      return {...lines.at(-1), calls, usage: lines.findLast(({type}) => type === 'usage')?.tokens};
    }
    return {box, ask};
  }

  test('answers, and remembers after a resume from the cached prompt', async () => {
    const {ask} = user();
    expect(await ask('My cat is called Biscuit. What is the capital of France?')).toMatchObject({
      ok: true,
      message: expect.stringContaining('Paris'),
    });
    const {message, usage} = await ask('What is my cat called?', '-c');
    expect(message).toContain('Biscuit');
    expect(usage.cache_read_tokens).toBeGreaterThan(0);
  });

  test('reads a file with a tool and reports what only the file says', async () => {
    const {box, ask} = user();
    box.write('notes.txt', 'The door code is 7319.\n');
    const {ok, calls, message} = await ask('Use the read_file tool to read the file notes.txt. What is the code?');
    expect(calls[0]).toMatchObject({name: 'read_file', status: 'ok'});
    expect({ok, message}).toEqual({ok: true, message: expect.stringContaining('7319')});
  });

  test('runs a command that changes the folder', async () => {
    const {box, ask} = user();
    await ask('Make a folder named reports.');
    expect(box.exists('reports')).toBe(true);
  });

  test('gives JSON that fits a schema', async () => {
    const {box, ask} = user();
    const properties = {city: {type: 'string'}};
    box.write(
      'schema.json',
      JSON.stringify({type: 'object', properties, required: ['city'], additionalProperties: false}),
    );
    const {message} = await ask('Which city is the capital of Italy?', '--output-schema', 'schema.json');
    expect(JSON.parse(message)).toEqual({city: 'Rome'});
  });
});
