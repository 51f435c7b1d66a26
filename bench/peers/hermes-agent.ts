import {join} from 'node:path';
import {SCRATCH} from '../folders.ts';
import {type Contender, FAKE_KEY} from './contender.ts';
import {hermesStyleAgent} from './hermes.ts';
import {hermesStyleBoard} from './hermes-board.ts';
import {followRun} from './http-runs.ts';
import {diskUsage, installOnce, output} from './install.ts';

const VERSION = '0.19.0';
const VENV = join(SCRATCH, `hermes-agent-${VERSION}`);
/** It refuses a model with less. */
const LEAST_CONTEXT = 64_000;

function install(): number {
  const pip = (...specs: string[]) => output(join(VENV, 'bin', 'pip'), ['install', '--quiet', ...specs]);
  output('python3', ['-m', 'venv', VENV]);
  const empty = diskUsage(VENV);
  pip(`hermes-agent==${VERSION}`);
  const bytes = diskUsage(VENV) - empty;
  // MCP and the HTTP server are extras, which its size leaves out.
  pip(`hermes-agent[mcp]==${VERSION}`, 'aiohttp==3.14.1');
  return bytes;
}

export const hermesAgent: Contender = {
  id: 'hermes-agent',
  name: 'Hermes Agent',
  version: VERSION,
  command: [join(VENV, 'bin', 'hermes')],
  install: () => installOnce(VENV, install),
  configGet: ['config', 'get', 'model.default'],
  agent: {
    ...hermesStyleAgent,
    configure({model, ...setup}) {
      const contextLength = Math.max(model.contextLength, LEAST_CONTEXT);
      hermesStyleAgent.configure({...setup, model: {...model, contextLength}});
      // Else each start waits for pip, which cannot reach its registry.
      return {HERMES_DISABLE_LAZY_INSTALLS: '1'};
    },
  },
  board: {...hermesStyleBoard, listFifty: undefined},
  server: {
    // By default it refuses the eleventh run.
    config: {gateway: {api_server: {max_concurrent_runs: 0}}},
    launch: (port) => ({
      args: ['gateway', 'run'],
      env: {API_SERVER_ENABLED: 'true', API_SERVER_KEY: FAKE_KEY, API_SERVER_PORT: String(port)},
    }),
    connect: async (url) => (onText) => followRun(url, onText),
  },
};
