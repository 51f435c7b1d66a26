import {writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {HERMES} from '../folders.ts';
import {LACKING, type Row, type Suite, unable} from '../measure.ts';

const DAY = 86_400;
const CHAIN = 10;

/** A board in use: two in five tasks are done, and the rest are in chains, one in twenty of them in trouble. */
function taskLine(index: number, now: number): string {
  const id = (number: number) => `t_${(Math.imul(number, 2_654_435_761) >>> 0).toString(16).padStart(8, '0')}`;
  const chain = Math.floor(index / CHAIN);
  const isHead = index % CHAIN === 0;
  const created_at = now - 3 * DAY;
  return JSON.stringify({
    id: id(index),
    title: `Task number ${index}`,
    status: chain % 5 < 2 ? 'done' : !isHead ? 'todo' : chain % 100 < 5 ? 'blocked' : 'ready',
    assignee: `worker-${chain % 7}`,
    parents: isHead ? [] : [id(index - 1)],
    due_at: index % 100 === 3 ? now - DAY : null,
    consecutive_failures: index % 1000 === 90 ? 2 : 0,
    created_at,
    events: [{kind: 'created', created_at}],
  });
}

export const diagnostics: Suite = async (bench) => {
  const args = bench.contender.board?.diagnostics ?? unable(LACKING);
  const rows: Row[] = [];
  const now = Math.floor(Date.now() / 1000);
  for (const size of [1000, 10_000, 100_000]) {
    const user = await bench.user();
    writeFileSync(
      join(user.cwd, 'board.jsonl'),
      Array.from({length: size}, (_, index) => taskLine(index, now)).join('\n'),
    );
    await user.run('kanban', 'init');
    await user.exec(...HERMES, 'kanban', 'import', 'board.jsonl');
    // The last task that has failed twice.
    const troubled = `"Task number ${size - 910}"`;
    rows.push({
      work: `\`kanban diagnostics\`, ${size.toLocaleString('en-US')} tasks`,
      unit: 'ms',
      target: 25,
      sample: () => user.time(args, troubled),
    });
  }
  return rows;
};
