import {join} from 'node:path';
import fc from 'fast-check';
import {expect} from 'vitest';
import {ROOT} from '../support/sandbox.ts';

export const KILLS = Number(process.env.HERMES_TEST_KILLS ?? 25);
export const TIMEOUT = 60_000 + KILLS * 6000;

/** How far through its work each process gets, from 0 to 1. */
export const moments = fc
  .sample(fc.noBias(fc.integer({min: 1, max: 1000})), {seed: 7, numRuns: KILLS})
  .map((permille) => permille / 1000);

/**
 * Kills by steps of work, since a kill after some time nearly always meets Node's start-up. The first
 * command of each kind runs to its end, which counts its steps.
 */
export function killer(box) {
  const counts = new Map();
  const preload = {NODE_OPTIONS: `--require ${JSON.stringify(join(ROOT, 'test/faults/kill-at-step.cjs'))}`};
  let kills = 0;

  async function run(kind, args) {
    const count = counts.get(kind);
    const env = {...preload, KILL_AT: count ? String(Math.ceil(count * moments[kills])) : ''};
    const {code, signal, stdout, stderr} = await box.run([...args, '--json'], {env});
    if (signal) kills++;
    else expect(code, stdout + stderr).toBe(0);
    // One that got through had fewer steps than the one that was counted.
    if (!signal) counts.set(kind, count ? Math.floor(count * 0.9) : Number(stderr.match(/(\d+) steps$/)[1]));
    return {isKilled: signal !== null, isAcknowledged: stdout !== ''};
  }
  return {run, isDone: () => kills === KILLS};
}
