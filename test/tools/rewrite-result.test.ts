import {join} from 'node:path';
import {expect, test} from 'vitest';
import {addPlugin} from '../support/plugins.ts';
import {sandbox} from '../support/sandbox.ts';

const KEY = 'fake-key-0123456789abcdef';

/** Has the model read a file that holds a key, with these handlers of `transform_tool_result`. */
async function readWith(...handlers) {
  const box = sandbox();
  box.write(join(box.home, '.env'), `OPENAI_API_KEY=${KEY}\n`);
  box.write('a.txt', `Ada's key is ${KEY}`);
  addPlugin(box, 'rewriter', handlers.map((code) => `api.on('transform_tool_result', ${code});`).join('\n'));
  const server = await box.model([{calls: [{name: 'read_file', args: {path: 'a.txt'}}]}, 'ok']);
  const {code, stderr} = await box.run(['-z', 'go']);
  expect(code).toBe(0);
  const saved = (await box.run(['sessions', 'export', '-'])).stdout;
  return {sent: server.requests[1].toolResults[0], saved, stderr};
}

test('handlers rewrite a result in turn, for the model and for the saved session', async () => {
  const {sent, saved} = await readWith(
    `({content}) => ({content: content.replace('Ada', 'Someone')})`,
    '() => {}',
    `({content, tool, status}) => ({content: [tool, status, content].join(' ')})`,
  );
  expect(sent).toMatch(/^read_file ok .*Someone's key/s);
  expect(saved).toContain("Someone's key");
  expect(saved).not.toContain("Ada's");
});

test('a handler never sees a secret, and what it returns is masked and bounded', async () => {
  const {sent} = await readWith(
    `({content}) => ({content: [...content].join('_') + ' ${KEY} ' + 'many words '.repeat(100000)})`,
  );
  expect(sent).toContain('A_d_a');
  expect(sent.replaceAll('_', '')).not.toContain(KEY);
  expect(sent.length).toBeLessThan(100_000);
});

test('a handler that fails has the result withheld', async () => {
  const {sent, stderr} = await readWith(`() => { throw new Error('oops'); }`);
  expect(sent).toBe('The tool ran, but its result is withheld, because the plugin rewriter failed while checking it.');
  expect(stderr).toContain('The plugin rewriter failed on transform_tool_result: oops');
});
