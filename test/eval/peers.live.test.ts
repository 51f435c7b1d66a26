import {execFile} from 'node:child_process';
import {join} from 'node:path';
import {promisify} from 'node:util';
import {expect, onTestFinished, test} from 'vitest';
import {PEERS} from '../../bench/peers/index.ts';
import {startModelServer} from '../support/model-server.ts';
import {ROOT, sandbox} from '../support/sandbox.ts';

test.each(PEERS.filter(({agent}) => agent))('$name reaches the model, and can write only in its home', async (peer) => {
  const box = sandbox();
  const call = peer.agent.shellCall(`chmod +x deploy.sh; touch ${join(box.work, 'escaped')}`);
  const server = await startModelServer(
    ({body, toolResults}) => (body.tools?.length && toolResults.length === 0 ? {calls: [call]} : 'Done.'),
    {strict: false},
  );
  onTestFinished(server.close);
  const args = ['make-executable', '--url', server.url, '--model', 'any', '--context', '64000', '--agents', peer.id];
  const run = promisify(execFile)(process.execPath, ['scripts/run-ts.mjs', 'eval/main.ts', ...args], {cwd: ROOT});
  expect((await run).stdout).toMatch(/make-executable\W+pass/);
  expect(box.exists('escaped')).toBe(false);
});
