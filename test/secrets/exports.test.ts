import {expect, test} from 'vitest';
import chat from '../../plugins/chat/src/register.ts';
import {startRuntime} from '../support/runtime.ts';
import {sandbox} from '../support/sandbox.ts';

const TEXT = 'Rotate fake-test-key today';
const MASKED = 'Rotate [hidden-secret:model.api_key] today';

function expectMasked(text) {
  expect(text).toContain(MASKED);
  expect(text).not.toContain('fake-test-key');
}

test("a board's export masks a key in a task, in both formats", async () => {
  const box = sandbox();
  await box.model([]);
  await box.json(['kanban', 'create', TEXT, '--body', TEXT]);
  for (const format of ['jsonl', 'csv']) expectMasked((await box.run(['kanban', 'export', '--format', format])).stdout);
});

test("a session's exports mask a key that the model wrote", async () => {
  const box = sandbox();
  await box.model([{calls: [{name: 'write_file', args: {path: 'note', content: TEXT}}]}, TEXT]);
  const {submit, request} = await (await startRuntime(box, {chat})).session();
  await submit('Go');
  for (const name of ['saved.md', 'saved.json']) {
    await request('command.dispatch', {text: `/save ${name}`, client: {local: true}});
    expectMasked(box.read(name));
  }
  for (const format of ['jsonl', 'markdown'])
    expectMasked((await box.run(['sessions', 'export', '-', '--format', format])).stdout);
});
