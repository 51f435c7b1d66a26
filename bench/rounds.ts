import type {Bench} from './bench.ts';
import {median, type Row, type Suite, Unable} from './measure.ts';
import type {Cell, Line} from './report.ts';

/** Enough for our code cache to settle. A peer's first run already makes its databases and caches. */
const WARM_UPS = {ours: 2, peer: 1};
const TOO_LONG_TO_REPEAT_MS = 20_000;

/** Each of our rows, with the same row of each peer. */
export async function prepareLines(suite: Suite, ours: Bench, peers: Bench[]): Promise<Line[]> {
  const lines = (await suite(ours)).map((row): Line => ({row, cells: [{row, samples: []}]}));
  for (const peer of peers) {
    const rows = await suite(peer).catch((error: Error) => error);
    for (const {
      row: {work},
      cells,
    } of lines) {
      cells.push(
        rows instanceof Error
          ? {problem: rows, samples: []}
          : {row: rows.find((row) => row.work === work), samples: []},
      );
    }
  }
  return lines;
}

function isDue({row, problem}: Cell, round: number, warmUps: number): boolean {
  if (!row || problem) return false;
  return round < 0 ? !row.isWarm && round >= -warmUps : round < (row.maxSamples ?? Number.POSITIVE_INFINITY);
}

/** A failure ends this cell only. */
async function takeSample(cell: Cell, row: Row, counts: boolean, isPeer: boolean): Promise<void> {
  const startedAt = performance.now();
  try {
    const value = await row.sample();
    if (!counts) return;
    cell.samples.push(value);
    if (isPeer && performance.now() - startedAt > TOO_LONG_TO_REPEAT_MS) row.maxSamples = cell.samples.length;
  } catch (error) {
    cell.problem = error as Error;
    if (!(error instanceof Unable)) console.error(`${row.work}: ${cell.problem.message}`);
  }
}

/** Contenders take turns with each other and the baseline, so that drift affects all alike. Returns N. */
export async function runRounds(lines: Line[], rounds: number, baseline: () => Promise<number>): Promise<number> {
  const baselines = [];
  for (let round = -WARM_UPS.ours; round < rounds; round++) {
    console.error(`${Math.round(process.uptime())} s: ${round < 0 ? 'warming up' : `round ${round + 1} of ${rounds}`}`);
    for (const {cells} of lines) {
      for (const [column, cell] of cells.entries()) {
        if (!cell.row || !isDue(cell, round, column === 0 ? WARM_UPS.ours : WARM_UPS.peer)) continue;
        await takeSample(cell, cell.row, round >= 0, column > 0);
        if (round >= 0) baselines.push(await baseline());
      }
    }
  }
  return median(baselines);
}
