import {join} from 'node:path';
import {expect, test} from 'vitest';
import {PEERS} from '../../bench/peers/index.ts';
import {ROOT, sandbox} from '../support/sandbox.ts';

test('a peer runs with only loopback and no secrets, and one that does no work gets no figure', async () => {
  const box = sandbox();
  const installs = join(box.folder, 'installs');
  const {version} = PEERS.find(({id}) => id === 'pi');
  // In place of pi: it knows its version and the right answer, but never asks the model.
  box.write(join(installs, `pi-${version}/installed-bytes`), '1');
  box.write(
    join(installs, `pi-${version}/node_modules/.bin/pi`),
    `const seen = {interfaces: Object.keys(require('node:os').networkInterfaces()), env: process.env};
    require('node:fs').writeFileSync(${JSON.stringify(join(box.work, 'seen.json'))}, JSON.stringify(seen));
    console.log('${version} Greetings.');`,
  );
  const {stdout} = await box.run(['bench/main.ts', '--rounds', '1', '--peer', 'pi', '--peer', 'codex', 'core'], {
    bin: join(ROOT, 'scripts/run-ts.mjs'),
    // Offline and with an empty cache, npm cannot install Codex.
    env: {HERMES_BENCH_CACHE: installs, OPENAI_API_KEY: 'fake-secret', npm_config_offline: 'true'},
  });

  const cells = (work) =>
    stdout
      .split('\n')
      .find((line) => line.includes(work))
      .split(' | ')
      .slice(2);
  const [figure, failure] = [expect.stringMatching(/^[\d.,]+ (ms|MiB)/), expect.stringMatching(/^failed \[\d+\]/)];
  expect(cells('--version')).toEqual([figure, figure, failure]);
  for (const work of ['session saved', 'peak memory', 'shell step'])
    expect(cells(work)).toEqual([figure, failure, failure]);
  expect(stdout).toMatch(/could not be installed.*the prompt did not reach the model/s);

  const {interfaces, env} = JSON.parse(box.read('seen.json'));
  expect(interfaces).toEqual(['lo']);
  expect(env.OPENAI_API_KEY).toBeUndefined();
  expect(env.HOME).toContain(join(installs, 'home-'));
});
