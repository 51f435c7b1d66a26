import {mkdirSync, readFileSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {stringify} from 'yaml';
import {put, ROOT, SCRATCH} from '../folders.ts';
import {type Agent, type Contender, FAKE_KEY} from './contender.ts';
import {npmInstall, output} from './install.ts';

/** All of this holds for Hermes Agent too. */
export const hermesStyleAgent: Agent = {
  configure({home, model: {url, name, contextLength}, mcpServer, config}) {
    const model = {default: name, provider: 'custom', base_url: url, api_key: FAKE_KEY, context_length: contextLength};
    const mcp_servers = mcpServer && {bench: {command: process.execPath, args: [mcpServer]}};
    put(join(home, '.hermes', 'config.yaml'), stringify({model, mcp_servers, ...config}));
    return {};
  },
  oneShot: (prompt) => ['--yolo', '-z', prompt],
  shellCall: (command) => ({name: 'terminal', args: {command}}),
};

export const hermes: Contender = {
  id: 'hermes',
  name: 'Hermes',
  version: JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).version,
  command: [process.execPath, join(ROOT, 'bin', 'hermes.cjs')],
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
  agent: hermesStyleAgent,
};
