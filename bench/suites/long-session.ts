import {check, median, OURS_ALONE, type Suite, unable} from '../measure.ts';

const STEPS = 1000;
const WINDOW = 50;

/** The time from a reply to the start of the next request, less what writing that request as JSON takes. */
export const longSession: Suite = async (bench) => {
  if (!bench.isOurs) unable(OURS_ALONE);
  const costs: number[] = [];
  let repliedAt = 0;
  const user = await bench.user(({body, startedAt, toolResults: {length}}) => {
    const before = performance.now();
    JSON.stringify(body);
    costs[length] = startedAt - repliedAt - (performance.now() - before);
    user.server.requests.length = 0;
    repliedAt = performance.now();
    return length < STEPS
      ? {calls: [{name: 'terminal', args: {command: `echo ${length}`, timeout: 9}, id: `call_${length}`}]}
      : 'Done.';
  });
  async function growth() {
    costs.length = 0;
    await user.run('-z', 'Run the steps', '--max-turns', String(STEPS + 1));
    check(costs.length > STEPS, `stopped after ${costs.length} steps`);
    const around = (step: number) => median(costs.slice(step - WINDOW, step));
    return around(STEPS) - around(STEPS / 10);
  }
  return [
    {
      work: 'Step 1,000 of a session over step 100, less its JSON',
      unit: 'ms',
      target: 0.1,
      sample: growth,
      maxSamples: 3,
    },
  ];
};
