import {expect, test} from 'vitest';
import {sandbox} from '../support/sandbox.ts';

test('tools are switched off and on, and tools.always sends a deferred one in full', async () => {
  const box = sandbox();
  const server = await box.model(() => 'ok', {
    config: {toolsets: ['file', 'delegation'], tools: {always: ['delegate_task']}},
  });
  const offered = async () => {
    await box.run(['-z', 'hi']);
    return server.requests.at(-1).body.tools.map((tool) => tool.function.name);
  };
  await box.json(['tools', 'disable', 'patch', 'write_file']);
  expect(await offered()).toEqual(['read_file', 'search_files', 'delegate_task']);
  expect(await box.json(['tools', 'list'])).toEqual(
    expect.arrayContaining([
      expect.objectContaining({name: 'patch', enabled: false}),
      expect.objectContaining({name: 'delegate_task', enabled: true, deferred: false}),
    ]),
  );

  await box.json(['tools', 'disable', 'file', 'delegation']);
  await box.json(['tools', 'enable', 'todo']);
  expect(await offered()).toEqual(['todo']);
  expect(await box.run(['tools', 'enable', 'telepathy'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('terminal'),
  });
});
