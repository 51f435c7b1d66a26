import {Bench} from './bench.ts';
import {readOptions} from './options.ts';
import {type Contender, hermes, isIsolated, requireNamespaces, rerunIsolated} from './peers/index.ts';
import {tail} from './processes.ts';
import {isMet, type Line, report} from './report.ts';
import {prepareLines, runRounds} from './rounds.ts';
import {size} from './suites/index.ts';

/** For each contender, its size in bytes or why it could not be installed. */
type Installs = Record<string, number | string>;

function install(contender: Contender): number | string {
  try {
    return contender.install();
  } catch (error) {
    return `could not be installed: ${tail((error as Error).message)}`;
  }
}

const {rounds, suites, peers} = readOptions();
const needsNamespace = peers.length > 0 && !isIsolated();
if (needsNamespace) requireNamespaces();

// Installing needs the network, so it comes before the namespace.
const wanted = suites.includes(size) ? [hermes, ...peers] : peers;
const installs: Installs = isIsolated()
  ? JSON.parse(process.env.HERMES_BENCH_INSTALLS ?? '{}')
  : Object.fromEntries(wanted.map((contender) => [contender.id, install(contender)]));
if (needsNamespace)
  process.exit(await rerunIsolated('bench/main.ts', {HERMES_BENCH_INSTALLS: JSON.stringify(installs)}));

const ours = new Bench(hermes, installs[hermes.id]);
const others = peers.map((peer) => new Bench(peer, installs[peer.id]));
process.on('exit', () => {
  for (const bench of [ours, ...others]) bench.close();
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

const {exec} = await ours.user();
const lines: Line[] = [];
for (const suite of suites) lines.push(...(await prepareLines(suite, ours, others)));
const n = await runRounds(lines, rounds, async () => (await exec(process.execPath, '-e', '0')).ms);
const status = lines.every((line) => isMet(line, n)) ? 0 : 1;
process.stdout.write(`${report([hermes, ...peers], lines, n, rounds)}\n`, () => process.exit(status));
