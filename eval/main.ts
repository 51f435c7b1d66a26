import {mkdtempSync, rmSync} from 'node:fs';
import {homedir, tmpdir} from 'node:os';
import {join} from 'node:path';
import {isIsolated, requireNamespaces, rerunIsolated} from '../bench/peers/index.ts';
import {LIVE_HOME, LIVE_MODEL, liveModelFile, startLlamaServer} from '../test/support/live-model.ts';
import {asConfigured, onServer, type Runner} from './attempt.ts';
import {evaluate} from './evaluate.ts';
import {readOptions} from './options.ts';
import {startRelay} from './relay.ts';

const {provider, model, url, small, embedded, contextLength, agents, peers, tasks, logs} = readOptions();
const {env} = process;

const report = async (runners: Map<string, Runner>) => console.log(await evaluate(runners, tasks, logs));

function reportConfigured() {
  const flags = Object.entries({provider, model}).flatMap(([name, value]) => (value ? [`--${name}`, value] : []));
  return report(new Map([['hermes', asConfigured(env.HERMES_HOME || join(homedir(), '.hermes'), flags)]]));
}

function reportEmbedded() {
  liveModelFile();
  return report(new Map([['hermes', asConfigured(LIVE_HOME, ['--provider', 'local', '--model', LIVE_MODEL])]]));
}

function reportOnServer(address: string, socketPath?: string) {
  const upstream = {url: new URL(address), key: env.EVAL_API_KEY, socketPath};
  const served = {name: model ?? LIVE_MODEL, contextLength};
  return report(new Map(agents.map((agent) => [agent.id, onServer(agent, upstream, served)])));
}

async function reportIsolated(address: string) {
  for (const peer of peers) peer.install();
  const folder = mkdtempSync(join(tmpdir(), 'hermes-eval-'));
  const socketPath = join(folder, 'model');
  const relay = await startRelay(socketPath, new URL(address));
  process.exitCode = await rerunIsolated('eval/main.ts', {EVAL_URL: address, EVAL_SOCKET: socketPath});
  relay.close();
  rmSync(folder, {recursive: true});
}

async function main() {
  if (isIsolated() && env.EVAL_URL) return reportOnServer(env.EVAL_URL, env.EVAL_SOCKET);
  if (embedded) return reportEmbedded();
  if (peers.length > 0) requireNamespaces();
  const server = small ? await startLlamaServer(contextLength) : undefined;
  const address = server?.url ?? url;
  try {
    if (!address) await reportConfigured();
    else await (peers.length > 0 ? reportIsolated(address) : reportOnServer(address));
  } finally {
    server?.stop();
  }
}

await main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
