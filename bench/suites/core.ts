import {randomUUID} from 'node:crypto';
import {setTimeout as sleep} from 'node:timers/promises';
import {ANSWER, type Bench, PROMPT, type User} from '../bench.ts';
import {check, LACKING, lazy, type Row, type Suite, unable} from '../measure.ts';
import {MODEL} from '../peers/contender.ts';
import {peakMiB} from '../process-tree.ts';
import {start} from '../processes.ts';

const STEPS = 20;

/** As many keys as a config that Hermes Agent has written out in full. */
const LONG_CONFIG = Object.fromEntries(
  Array.from({length: 50}, (_, section) => [
    `section_${section}`,
    Object.fromEntries(Array.from({length: 9}, (_, key) => [`setting_${key}`, key % 2 ? `some value ${key}` : key])),
  ]),
);

function commandRows(bench: Bench): Row[] {
  const {version, configGet, board, agent} = bench.contender;
  const user = lazy(async () => {
    const made = await bench.user();
    await (agent ? made.ask() : board?.fill(made, 1));
    return made;
  });
  const newcomer = lazy(() => bench.user());
  const migrant = lazy(() => bench.user(undefined, {config: LONG_CONFIG}));
  const time = (who: typeof user, args: string[] | undefined, expected: string) => async () =>
    args ? (await who()).time(args, expected) : unable(LACKING);
  return [
    {work: '`--version`', unit: 'ms', target: 1.5, sample: time(newcomer, ['--version'], version)},
    {work: '`config get`', unit: 'ms', target: 4.5, sample: time(user, configGet, MODEL)},
    {
      work: '`config get`, 500-line config',
      unit: 'ms',
      target: 4.5,
      sample: agent?.hasConfigYaml
        ? time(migrant, configGet, MODEL)
        : async () => unable('does not read our `config.yaml`'),
    },
    {work: '`sessions list`', unit: 'ms', target: 4.5, sample: time(user, agent?.listSessions, PROMPT)},
  ];
}

async function savedAnswer(user: User): Promise<number> {
  const prompt = randomUUID();
  const {ms} = await user.ask(prompt);
  const search = user.exec('grep', '-rqF', '--exclude=*.log', prompt, user.home);
  await search.catch(() => check(false, 'saved no session'));
  return ms;
}

async function peakMemory({contender, agent}: Bench, user: User): Promise<number> {
  const {pid, ended} = start([...contender.command, ...agent.oneShot(PROMPT, {isHarmless: true})], user);
  let peak = 0;
  while (await Promise.race([sleep(2, true), ended.then(() => false)])) peak = Math.max(peak, peakMiB(pid));
  check((await ended).stdout.includes(ANSWER), 'did not print the answer');
  check(
    user.server.requests.splice(0).some(({raw}) => raw.includes(PROMPT)),
    'the prompt did not reach the model',
  );
  return peak;
}

async function step(looper: User): Promise<number> {
  const {turns} = await looper.ask();
  const [first, last] = [turns[0], turns[STEPS]];
  const didAllRun = last?.toolResults.every((result, index) => result.includes(`step ${index}`));
  check(first && last && last.toolResults.length === STEPS && didAllRun, `did not run all ${STEPS} commands`);
  return (last.receivedAt - first.receivedAt) / STEPS;
}

export const core: Suite = async (bench) => {
  const user = lazy(() => bench.user());
  // The quotes keep an error that repeats the command from passing as its output.
  const looper = lazy(() =>
    bench.user(({toolResults: {length}}) =>
      length < STEPS ? {calls: [bench.agent.shellCall(`echo st""ep ${length}`)]} : ANSWER,
    ),
  );
  const requestRow = (setup: string, target: number, flags: () => string[]): Row => ({
    work: `First request, ${setup}`,
    unit: 'bytes',
    target,
    sample: async () => Buffer.byteLength((await (await user()).ask(PROMPT, flags())).request),
    maxSamples: 1,
    isWarm: true,
  });
  return [
    ...commandRows(bench),
    {work: 'One-shot answer, session saved', unit: 'ms', target: 4, sample: async () => savedAnswer(await user())},
    {
      work: 'One-shot answer, peak memory',
      unit: 'MiB',
      target: 90,
      sample: async () => peakMemory(bench, await user()),
      maxSamples: 3,
      isWarm: true,
    },
    {work: 'A shell step in a 20-step loop', unit: 'ms', target: 0.25, sample: async () => step(await looper())},
    requestRow(
      'shell and file tools only',
      5000,
      () => bench.agent.basicTools ?? unable('has no flag that chooses tools'),
    ),
    requestRow('default settings', 8000, () => []),
  ];
};
