import {spawnSync} from 'node:child_process';
import {expect, test} from 'vitest';
import {sandbox} from '../support/sandbox.ts';
import {commands} from './manifests.ts';

const AS_STRANGER = ['unshare', '--user', '--map-user=54321'];
const canBeStranger = spawnSync(AS_STRANGER[0], [...AS_STRANGER.slice(1), 'true']).status === 0;

test('with no prompt and nobody to chat with, the help is shown', async () => {
  expect(await sandbox().run([])).toMatchObject({code: 0, stdout: expect.stringContaining('USAGE')});
});

test('in a folder that was deleted, the error says so', async () => {
  const under = ['sh', '-c', 'mkdir gone && cd gone && rmdir ../gone && exec "$@"', 'sh'];
  const {code, stderr} = await sandbox().run(['sessions', 'list'], {under});
  expect([code, stderr]).toEqual([2, expect.stringContaining('The working folder no longer exists')]);
});

test.skipIf(!canBeStranger)('a user id without a passwd entry can work (needs unshare --user)', async () => {
  const box = sandbox();
  await box.model([{calls: [{name: 'terminal', args: {command: 'id -u'}}]}, ({toolResults}) => toolResults[0]]);
  const under = AS_STRANGER;
  expect(await box.run(['-z', 'Who?'], {under})).toMatchObject({code: 0, stdout: expect.stringContaining('54321')});
  expect((await box.run(['config', 'path'], {under, env: {HOME: undefined}})).stderr).toContain('Set HOME');
});

test("no command's text holds what @oclif/plugin-commands would run as a template", () => {
  const texts = commands.flatMap(({summary, description, usage}) => [summary, description, usage].flat());
  expect(texts.length).toBeGreaterThan(100);
  expect(texts.filter((text) => text?.includes('${'))).toEqual([]);
});

test('config check finds what would stop a run', async () => {
  const box = sandbox();
  const check = () => box.run(['config', 'check']);
  expect(await check()).toMatchObject({code: 0, stderr: expect.stringContaining('A run would stop')});
  await box.model([], {config: {model: {provider: 'custom.'}}});
  expect(await check()).toMatchObject({code: 2, stderr: expect.stringContaining('no provider named "custom."')});
  await box.model([], {config: {terminal: {cwd: 'nowhere'}}});
  expect(await check()).toMatchObject({code: 2, stderr: expect.stringContaining('terminal.cwd')});
  const server = await box.model([]);
  expect(await check()).toMatchObject({code: 0, stderr: ''});
  expect(server.requests).toEqual([]);
});
