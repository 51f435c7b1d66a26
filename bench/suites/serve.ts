import {setTimeout as sleep} from 'node:timers/promises';
import {chunk, DONE} from '../../test/support/openai-wire.ts';
import {freePort} from '../../test/support/ports.ts';
import type {Bench} from '../bench.ts';
import {check, LACKING, type Suite, shared, Unable, unable} from '../measure.ts';
import type {Follow, Server} from '../peers/contender.ts';
import {killTree, peakMiB} from '../process-tree.ts';
import {running, start} from '../processes.ts';

const RUNS = 200;
const DELTAS = 100;
const GAP_MS = 50;
const PATIENCE_MS = 20_000;

/** Each delta holds its number and the time at which the model server wrote it. */
const stamped = (index: number) => ({toJSON: () => chunk({content: `${index}@${performance.now()} `})});
const FRAMES = [...Array.from({length: DELTAS}, (_, index) => stamped(index)), chunk({}, 'stop'), DONE];

const p95 = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length * 0.95)] ?? Number.NaN;

/** How late each delta was. It throws if any is missing, repeated or out of order. */
async function delaysOfRun(follow: Follow): Promise<number[]> {
  const delays: number[] = [];
  let isInOrder = true;
  await follow((text) => {
    for (const [, index, time] of text.matchAll(/(\d+)@([\d.]+)/g)) {
      isInOrder &&= Number(index) === delays.length;
      delays.push(performance.now() - Number(time));
    }
  });
  check(isInOrder && delays.length === DELTAS, `a run had ${delays.length} of ${DELTAS} deltas, or not in order`);
  return delays;
}

/** Holds back the model's answers until every run has reached it, so that they all do stream at once. */
function gate() {
  let [arrived, open, giveUp] = [0, () => {}, (_: Error) => {}];
  let timer: NodeJS.Timeout | undefined;
  const opened = new Promise<void>((resolve, reject) => {
    [open, giveUp] = [resolve, reject];
  });
  function pass(): Promise<void> {
    clearTimeout(timer);
    if (++arrived === RUNS) open();
    else timer = setTimeout(giveUp, PATIENCE_MS, new Unable(`had only ${arrived} runs going at once`));
    return new Promise((resolve) => opened.then(resolve, () => {}));
  }
  return {opened, pass};
}

/** An open port is not enough: OpenCode never answers a request that comes too early. */
async function untilAnswering(url: string, pid: number): Promise<void> {
  const answers = () =>
    fetch(`${url}/health`, {signal: AbortSignal.timeout(2000)})
      .then(({body}) => body?.cancel())
      .then(
        () => true,
        () => false,
      );
  while (running.has(pid) && !(await answers())) await sleep(100);
}

async function load(bench: Bench, server: Server) {
  const {opened, pass} = gate();
  const {cwd, env} = await bench.user(() => pass().then(() => ({frames: FRAMES, gapMs: GAP_MS})), {
    config: server.config,
  });
  const port = await freePort();
  const launch = server.launch(port);
  const {pid, ended} = start([...bench.contender.command, ...launch.args], {cwd, env: {...env, ...launch.env}});
  async function measure() {
    const url = `http://127.0.0.1:${port}`;
    await untilAnswering(url, pid);
    const follow = await server.connect(url);
    const [delays] = await Promise.all([Promise.all(Array.from({length: RUNS}, () => delaysOfRun(follow))), opened]);
    return {delayMs: p95(delays.flat()), peakMiB: peakMiB(pid)};
  }
  try {
    return await Promise.race([measure(), ended.then(() => Promise.reject(new Error('the server ended')))]);
  } finally {
    if (running.has(pid)) killTree(pid);
    await ended.catch(() => {});
  }
}

export const serve: Suite = async (bench) => {
  const server = bench.contender.server ?? unable(LACKING);
  const run = shared(() => load(bench, server));
  return [
    {
      work: `${RUNS} streaming runs, none lost: p95 delay of a delta`,
      unit: 'ms',
      target: 2,
      sample: async () => (await run.take()).delayMs,
      maxSamples: 1,
      isWarm: !bench.isOurs,
    },
    {
      work: `${RUNS} streaming runs, peak memory`,
      unit: 'MiB',
      target: 300,
      sample: async () => (await run.latest()).peakMiB,
      maxSamples: 1,
      isWarm: true,
    },
  ];
};
