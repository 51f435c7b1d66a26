import {symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {LIVE_HOME, LIVE_MODEL, liveModelFile} from '../../test/support/live-model.ts';
import {put} from '../folders.ts';
import {check, OURS_ALONE, type Row, type Suite, shared, unable} from '../measure.ts';
import {peakMiB} from '../process-tree.ts';
import {tail} from '../processes.ts';

const FILES = ['README.md', 'invoice.py', 'prices.csv'];
const QUESTION = ['--provider', 'local', '--model', LIVE_MODEL, '-z', 'What is in this folder?'];

/** The first run fetches the model, 6.2 GB, into the cache of the live tests. */
export const embedded: Suite = async (bench) => {
  if (!bench.isOurs) unable(OURS_ALONE);
  liveModelFile();

  /** A newcomer who has the downloads and nothing else: no process, and no saved state. */
  const visits = shared(async () => {
    const {home, cwd, run} = await bench.user();
    for (const name of FILES.slice(1)) put(join(cwd, name), '\n');
    for (const name of ['models', 'packages']) {
      put(join(home, '.hermes', 'downloads', '.keep'), '');
      symlinkSync(join(LIVE_HOME, 'downloads', name), join(home, '.hermes', 'downloads', name));
    }
    async function ask() {
      const {ms, stdout} = await run(...QUESTION);
      check(
        FILES.every((name) => stdout.includes(name)),
        `did not name the files: ${tail(stdout)}`,
      );
      return ms / 1000;
    }
    try {
      const first = await ask();
      const warm = await ask();
      const memory = peakMiB(JSON.parse((await run('local', 'list', '--json')).stdout).pid);
      await run('local', 'stop');
      return {first, warm, memory, later: await ask()};
    } finally {
      await run('local', 'stop');
    }
  });

  const row = (work: string, unit: Row['unit'], target: number, sample: Row['sample']): Row => ({
    work: `Embedded 3B model, "What is in this folder?": ${work}`,
    unit,
    target,
    sample,
    maxSamples: 3,
    isWarm: true,
  });
  return [
    row('the first time', 's', 25, async () => (await visits.take()).first),
    row('a later process, with the model in memory', 's', 10, async () => (await visits.latest()).warm),
    row('a later process, which loads it again', 's', 25, async () => (await visits.latest()).later),
    row("the model's peak memory", 'MiB', Math.floor(3e9 / 2 ** 20), async () => (await visits.latest()).memory),
  ];
};
