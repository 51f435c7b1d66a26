import {join} from 'node:path';
import {describe, expect, test} from 'vitest';
import {jsonLines, sandbox} from '../../../test/support/sandbox.ts';

const terminal = (command) => ({calls: [{name: 'terminal', args: {command}}]});
const lastPrompt = (server) => server.requests.at(-1).body.messages.findLast(({role}) => role === 'user').content;

describe('a slash command as the prompt', () => {
  test('runs a skill or a quick command, with the piped input', async () => {
    const box = sandbox();
    const skill = '---\nname: haiku\ndescription: Write a haiku\n---\nUse seventeen syllables.';
    box.write(join(box.home, 'skills', 'haiku', 'SKILL.md'), skill);
    const server = await box.model(() => 'ok', {config: {quick_commands: {why: {prompt: 'Explain why'}}}});
    expect(await box.run(['-z', '/haiku about rain'], {input: 'drip'})).toMatchObject({code: 0, stdout: 'ok\n'});
    expect(lastPrompt(server)).toMatch(/about rain.*seventeen syllables.*drip/s);
    await box.run(['-z', '/why it failed']);
    expect(lastPrompt(server)).toBe('Explain why it failed');
  });

  test('a path, a command that starts no turn, and whatever comes on stdin stay prompts', async () => {
    const box = sandbox();
    const quick_commands = {mark: {command: 'touch marked'}, why: {prompt: 'Explain why'}};
    const server = await box.model(() => 'ok', {config: {quick_commands}});
    for (const text of ['/etc/hosts is wrong', '/status returns 500', '/mark']) {
      await box.run(['-z', text]);
      expect(lastPrompt(server)).toBe(text);
    }
    expect(box.exists('marked')).toBe(false);
    await box.run(['chat', '--pipe'], {input: '/why\n'});
    expect(lastPrompt(server)).toBe('/why');
  });

  test("fails when no turn comes of it, and runs a goal's check only under --yolo", async () => {
    const box = sandbox();
    await box.model(() => 'ok');
    expect(await box.run(['-z', '/retry'])).toMatchObject({code: 2, stderr: expect.stringContaining('nothing to do')});
    const goal = ['-z', '/goal Finish --verify "touch verified"'];
    expect((await box.run(goal)).stderr).toContain('--yolo');
    expect(box.exists('verified')).toBe(false);
    await box.run([...goal, '--yolo']);
    expect(box.exists('verified')).toBe(true);
  });
});

describe('--timeout', () => {
  test('stops a command and fails the run, and leaves a quick one alone', async () => {
    const box = sandbox();
    await box.model(({body}) => (body.messages.at(-1).content.endsWith('Go on') ? 'Done.' : terminal('sleep 600')));
    const {code, stdout} = await box.run(['-z', 'Wait', '--timeout', '2s', '--json']);
    expect([code, jsonLines(stdout).at(-1).data]).toMatchObject([1, {status: 'failed', code: 'time_limit'}]);
    expect(await box.run(['-z', 'Go on', '--timeout', '1h30m'])).toMatchObject({code: 0, stdout: 'Done.\n'});
  });

  test('covers the wait for stdin, and each line of a pipe has its own time', async () => {
    const box = sandbox();
    await box.model(({body}) =>
      body.messages.at(-1).content.endsWith('slow') ? {text: 'So', stopAfter: 1, ending: 'hang'} : 'ok',
    );
    const waiting = await box.run(['-z', 'hi', '--timeout', '1'], {keepStdinOpen: true});
    expect(waiting).toMatchObject({code: 1, stderr: expect.stringContaining('stopped after 1s')});
    const {code, stdout} = await box.run(['chat', '--pipe', '--timeout', '5'], {input: 'slow\nquick\n'});
    expect([code, jsonLines(stdout).map(({status}) => status)]).toEqual([1, ['failed', 'completed']]);
    expect((await box.run(['-z', 'hi', '--timeout', '0'])).code).toBe(2);
  });
});
