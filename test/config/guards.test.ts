import {join} from 'node:path';
import {expect, test} from 'vitest';
import {startRuntime} from '../support/runtime.ts';
import {sandbox} from '../support/sandbox.ts';

const TOUCH = {calls: [{name: 'terminal', args: {command: 'touch ran'}}]};

async function sessionWith(config) {
  const box = sandbox();
  await box.model([], {config});
  return (await (await startRuntime(box)).session()).request('session.status');
}

test.each([
  [{approval: {deny: ['rm *']}}, 'mean approvals.deny?'],
  [{approvals: {denny: ['rm *']}}, 'mean approvals.deny?'],
  [{approvals: {Deny: ['rm *']}}, 'mean approvals.deny?'],
  [{approvals: null, deny: ['rm *']}, 'mean approvals.deny?'],
  [{agent: {approvals: {ask: ['rm *']}}}, 'mean approvals.ask?'],
  [{'approvals.deny': ['rm *']}, '"deny:" on a line of its own'],
  [{terminal: {backed: 'sandbox'}}, 'mean terminal.backend?'],
  [{terminal: {sandbox: true}}, 'mean terminal.backend?'],
  [{permission: 'read-only'}, 'mean permissions?'],
  [{agent: {'disabled-toolsets': ['terminal']}}, 'mean agent.disabled_toolsets?'],
  [{platform_toolsets: {CLI: ['file']}}, 'mean platform_toolsets.cli?'],
  [{budgets: {day_usd: 5}}, 'mean budget.day_usd?'],
  [{hook: {pre_tool_call: [{command: 'true'}]}}, 'mean hooks?'],
  [{agent: {disabled_toolsets: ['shell']}}, '"shell", which is no toolset'],
  [{agent: {disabled_toolsets: ['write_file']}}, 'List it in tools.disabled'],
  [{tools: {disabled: ['writefile']}}, 'mean write_file?'],
  [{tools: {disabled: ['bash']}}, '"bash", which is no tool'],
])('%j opens no session', async (config, problem) => {
  await expect(sessionWith(config)).rejects.toMatchObject({exitCode: 2, message: expect.stringContaining(problem)});
});

test.each([
  [{terminal: {timout: 5, sandbox_dir: '/tmp/x'}, books: {shelf: 1}, max_turns: 20}],
  [{approvals: {mode: 'smart', cron_mode: 'deny', deny: []}, plugins: {enabled: ['disk-cleanup']}}],
  [{platform_toolsets: {cli: ['hermes-cli'], cron: ['web']}, web: {backend: 'exa'}, budget: {day_usd: 5}}],
  [{agent: {disabled_toolsets: ['image_gen', 'hermes-discord', 'mcp-removed']}}],
  [{plugins: {disabled: ['goals']}, agent: {disabled_toolsets: ['goals']}, tools: {disabled: ['goal_set']}}],
  [{shared: {deny: ['rm *']}, approvals: {deny: ['rm *']}}],
])('%j is no slip', async (config) => expect((await sessionWith(config)).tools).toContain('terminal'));

test.each(['Terminal', 'terminal_tools', 'debugging', 'all'])('disabling %s takes the terminal away', async (name) => {
  expect((await sessionWith({agent: {disabled_toolsets: [name]}})).tools).not.toContain('terminal');
});

test('tools enable does not claim to switch on what a group keeps off', async () => {
  const box = sandbox();
  box.configure({agent: {disabled_toolsets: ['debugging', 'memory']}});
  expect(await box.run(['tools', 'enable', 'web'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('debugging'),
  });
  await box.json(['tools', 'enable', 'memory']);
});

test('a slip stops a run before any request, fails the checks, and can be corrected', async () => {
  const box = sandbox();
  const server = await box.model(() => 'ok', {config: {approvals: {denny: ['rm *']}}});
  for (const {code, stderr} of await Promise.all([box.run(['-z', 'Go']), box.run(['config', 'check'])]))
    expect([code, stderr]).toEqual([2, expect.stringContaining('Did you mean approvals.deny?')]);
  expect(server.requests).toEqual([]);
  expect(await box.run(['doctor'])).toMatchObject({code: 1, stdout: expect.stringContaining('approvals.denny')});
  expect((await box.run(['config', 'show'])).stdout).toMatch(/approvals.denny .*not used/);
  await box.json(['config', 'unset', 'approvals.denny']);
  expect((await box.run(['-z', 'Go'])).code).toBe(0);
});

test('a slip made during a session leaves the earlier rule in force', async () => {
  const box = sandbox();
  await box.model([TOUCH, 'ok'], {config: {approvals: {deny: ['touch *']}}});
  const {session, events} = await startRuntime(box);
  const {submit} = await session();
  const path = join(box.home, 'config.yaml');
  box.write(path, box.read(path).replace('deny', 'denny'));
  expect((await submit('Go')).denied).toHaveLength(1);
  expect(events.filter(({code}) => code === 'config_broken')).toHaveLength(1);
});

test('the key permissions sets the mode, and a flag wins over it', async () => {
  const box = sandbox();
  await box.model([TOUCH, 'ok', TOUCH, 'ok']);
  await box.json(['config', 'set', 'permissions', 'read-only']);
  await box.run(['-z', 'Go']);
  expect(box.exists('ran')).toBe(false);
  await box.run(['-z', 'Go', '--permissions', 'default']);
  expect(box.exists('ran')).toBe(true);
});

test.each([
  ['agent.disabled_toolsets', 'shell', 'terminal'],
  ['tools.disabled', 'bash', 'write_file'],
  ['plugins.disabled', 'chrome', 'browser'],
])('config set %s refuses %s and takes %s', async (key, unknown, known) => {
  const box = sandbox();
  expect(await box.run(['config', 'set', key, unknown])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(unknown),
  });
  expect(box.exists(join(box.home, 'config.yaml'))).toBe(false);
  await box.json(['config', 'set', key, known]);
});

test("a slip for a plugin's name stops commands, and one of Hermes Agent's plugins does not", async () => {
  const box = sandbox();
  box.configure({plugins: {disabled: ['browsr']}});
  expect(await box.run(['tools', 'list'])).toMatchObject({code: 2, stderr: expect.stringContaining('mean browser?')});
  expect(await box.run(['config', 'check'])).toMatchObject({code: 2, stderr: expect.stringContaining('mean browser?')});
  await box.json(['config', 'unset', 'plugins.disabled']);
  box.configure({plugins: {disabled: ['disk-cleanup', 'web/exa']}});
  await box.json(['tools', 'list']);
});
