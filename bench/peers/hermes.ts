import {mkdirSync, readFileSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {stringify} from 'yaml';
import {HERMES, put, ROOT, SCRATCH} from '../folders.ts';
import {type Agent, type Contender, FAKE_KEY, MCP_NAME} from './contender.ts';
import {hermesStyleBoard} from './hermes-board.ts';
import {followRun} from './http-runs.ts';
import {npmInstall, output} from './install.ts';

/** All of this holds for Hermes Agent too. */
export const hermesStyleAgent: Agent = {
  configure({home, model: {url, name, contextLength}, mcpServer, config}) {
    const model = {default: name, provider: 'custom', base_url: url, api_key: FAKE_KEY, context_length: contextLength};
    const mcp_servers = mcpServer && {[MCP_NAME]: {command: process.execPath, args: [mcpServer]}};
    put(join(home, '.hermes', 'config.yaml'), stringify({model, mcp_servers, ...config}));
    return {};
  },
  oneShot: (prompt, calls) => [...(calls?.isHarmless ? [] : ['--yolo']), '-z', prompt],
  shellCall: (command) => ({name: 'terminal', args: {command}}),
  chat: {args: [], prompt: '❯'},
  skillsFolder: '.hermes/skills',
  listSessions: ['sessions', 'list'],
  basicTools: ['-t', 'terminal,file'],
  hasConfigYaml: true,
};

export const hermes: Contender = {
  id: 'hermes',
  name: 'Hermes',
  version: JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).version,
  command: HERMES,
  /** Only for its size: the checkout is what runs. The dependencies stay, since SQLite may take minutes to compile. */
  install() {
    const folder = join(SCRATCH, `hermes-node-${process.versions.modules}`);
    console.error(`Installing into ${folder}`);
    mkdirSync(folder, {recursive: true});
    for (const stale of ['node_modules/hermes', 'package-lock.json']) {
      rmSync(join(folder, stale), {recursive: true, force: true});
    }
    put(join(folder, 'package.json'), {allowScripts: {'better-sqlite3': true}});
    const tarball = output('npm', ['pack', '--silent', '--pack-destination', folder], {cwd: ROOT});
    return npmInstall(folder, join(folder, tarball));
  },
  configGet: ['config', 'get', 'model.default'],
  agent: hermesStyleAgent,
  board: hermesStyleBoard,
  server: {
    launch: (port) => ({args: ['serve', '--port', String(port)], env: {API_SERVER_KEY: FAKE_KEY}}),
    connect: async (url) => (onText) => followRun(url, onText),
  },
};
