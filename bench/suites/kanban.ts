import type {Bench} from '../bench.ts';
import {check, LACKING, lazy, type Row, type Suite, TOO_SLOW, unable} from '../measure.ts';

function boardRows(bench: Bench, size: number): Row[] {
  const board = bench.contender.board ?? unable(LACKING);
  const user = lazy(async () => {
    if (size > (board.slowFrom ?? size)) unable(TOO_SLOW);
    const made = await bench.user();
    await board.fill(made, size);
    return made;
  });
  const list = (args: string[] | undefined, isComplete: (count: number) => boolean) => async () => {
    if (!args) unable(LACKING);
    const {ms, stdout} = await (await user()).run(...args);
    const count = new Set(stdout.match(/Task number \d+|Extra \d+/g)).size;
    check(isComplete(count), `listed ${count} tasks`);
    return ms;
  };
  let created = 0;
  async function create(): Promise<number> {
    const owner = await user();
    const title = `Extra ${++created}`;
    const {ms} = await owner.run(...board.create(title));
    check(board.holds(owner, title), 'did not store the task');
    return ms;
  }
  const row = (name: string, target: number, sample: Row['sample']): Row => ({
    work: `\`kanban ${name}\`, ${size.toLocaleString('en-US')} tasks`,
    unit: 'ms',
    target,
    sample,
    // A command that takes many seconds varies little.
    ...(size === board.slowFrom && {maxSamples: 1, isWarm: true}),
  });
  return [
    row('create', 5, create),
    row('show', 5, async () => (await user()).time(board.showFirst, 'What task 1 is about.')),
    row(
      'list --limit 50',
      5,
      list(board.listFifty, (count) => count === 50),
    ),
    ...(size === 10_000
      ? [
          row(
            'list --json',
            10,
            list(board.listJson, (count) => count === size + created),
          ),
        ]
      : []),
  ];
}

export const kanban: Suite = async (bench) => [1000, 10_000, 100_000].flatMap((size) => boardRows(bench, size));
