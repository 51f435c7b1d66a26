import {existsSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {hermes, PEERS, prepare} from '../../bench/peers/index.ts';
import {ROOT, sandbox} from '../support/sandbox.ts';

const bench = (box, args, env = {}) =>
  box.run(['bench/main.ts', ...args], {bin: join(ROOT, 'scripts/run-ts.mjs'), env});

test('an unknown peer is refused, with the names of the known ones', async () => {
  const {code, stderr} = await bench(sandbox(), ['--peer', 'codx']);
  expect(code).toBe(2);
  expect(stderr).toMatch(/no peer called "codx".*Peers: .*codex/s);
});

test('where no namespace can be made, no peer is installed or run', async () => {
  const box = sandbox();
  const {code, stderr} = await bench(box, ['--peers'], {PATH: box.work});
  expect(code).toBe(2);
  expect(stderr).toContain('only in a network namespace');
  expect(existsSync(join(box.folder, '.cache'))).toBe(false);
});

test('outside a namespace, only Hermes is given an environment', () => {
  const box = sandbox();
  const setup = {
    home: box.folder,
    cwd: box.work,
    model: {url: 'http://model.invalid/v1', name: 'm', contextLength: 8192},
  };
  expect(prepare(hermes, setup).HOME).toBe(box.folder);
  for (const peer of PEERS) expect(() => prepare(peer, setup)).toThrow('network namespace');
});
