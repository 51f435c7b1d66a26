import {join} from 'node:path';
import {put} from '../folders.ts';
import {type Contender, FAKE_KEY} from './contender.ts';
import {fromNpm} from './install.ts';

const {release, modules} = fromNpm('opencode', 'opencode-ai', '1.19.5');
const SWITCHED_OFF = ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS'];

export const opencode: Contender = {
  ...release,
  name: 'OpenCode',
  // The binary that its install script would link.
  command: [join(modules, `opencode-linux-${process.arch}`, 'bin', 'opencode')],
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
        mcp: mcpServer && {bench: {type: 'local', command: [process.execPath, mcpServer]}},
      });
      const switches = SWITCHED_OFF.map((name) => [`OPENCODE_DISABLE_${name}`, '1']);
      return {...Object.fromEntries(switches), npm_config_offline: 'true'};
    },
    oneShot: (prompt) => ['run', '--auto', prompt],
    shellCall: (command) => ({name: 'bash', args: {command, description: 'Run a step'}}),
  },
};
