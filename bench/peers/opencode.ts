import {EventEmitter} from 'node:events';
import {join} from 'node:path';
import {put} from '../folders.ts';
import {type Contender, FAKE_KEY, type Follow, MCP_NAME} from './contender.ts';
import {post, readEvents, send} from './http-runs.ts';
import {fromNpm} from './install.ts';

const {release, modules} = fromNpm('opencode', 'opencode-ai', '1.19.5');
const SWITCHED_OFF = ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS'];

/** One stream carries the events of all its sessions. */
async function connect(url: string): Promise<Follow> {
  const sessions = new EventEmitter();
  readEvents(await send(`${url}/event`), ({type, properties}) =>
    sessions.emit(`${type} ${properties?.sessionID}`, properties),
  )
    // It ends when the server is killed. Text that was lost before then fails its run.
    .catch(() => {});
  return async (onText) => {
    const {id} = await post(`${url}/session`, {title: 'Count'});
    sessions.on(`message.part.delta ${id}`, ({delta}) => onText(delta));
    const idle = new Promise((resolve) => sessions.once(`session.idle ${id}`, resolve));
    await post(`${url}/session/${id}/message`, {parts: [{type: 'text', text: 'Count'}]});
    await idle;
  };
}

export const opencode: Contender = {
  ...release,
  name: 'OpenCode',
  // The binary that its install script would link.
  command: [join(modules, `opencode-linux-${process.arch}`, 'bin', 'opencode')],
  configGet: ['debug', 'config'],
  agent: {
    configure({home, model, mcpServer}) {
      const limit = {context: model.contextLength, output: Math.min(32_000, Math.floor(model.contextLength / 4))};
      const options = {baseURL: model.url, apiKey: FAKE_KEY};
      put(join(home, '.config/opencode/opencode.json'), {
        autoupdate: false,
        share: 'disabled',
        enabled_providers: ['bench'],
        model: `bench/${model.name}`,
        small_model: `bench/${model.name}`,
        provider: {bench: {npm: '@ai-sdk/openai-compatible', options, models: {[model.name]: {limit}}}},
        mcp: mcpServer && {[MCP_NAME]: {type: 'local', command: [process.execPath, mcpServer]}},
      });
      const switches = SWITCHED_OFF.map((name) => [`OPENCODE_DISABLE_${name}`, '1']);
      return {...Object.fromEntries(switches), npm_config_offline: 'true'};
    },
    oneShot: (prompt) => ['run', '--auto', prompt],
    shellCall: (command) => ({name: 'bash', args: {command, description: 'Run a step'}}),
    chat: {args: [], prompt: 'Ask anything'},
    skillsFolder: '.config/opencode/skills',
    listSessions: ['session', 'list'],
  },
  server: {launch: (port) => ({args: ['serve', '--port', String(port)]}), connect},
};
