import {join} from 'node:path';
import {put} from '../folders.ts';
import {type Contender, FAKE_KEY, MODEL} from './contender.ts';
import {fromNpm} from './install.ts';

const {release, modules} = fromNpm('pi', '@mariozechner/pi-coding-agent', '0.73.1');

export const pi: Contender = {
  ...release,
  name: 'pi',
  command: [process.execPath, join(modules, '.bin', 'pi')],
  agent: {
    configure({home, model}) {
      const quarter = Math.floor(model.contextLength / 4);
      const models = [{id: model.name, contextWindow: model.contextLength}];
      const bench = {baseUrl: model.url, api: 'openai-completions', apiKey: FAKE_KEY, models};
      put(join(home, '.pi/agent/models.json'), {providers: {bench}});
      put(join(home, '.pi/agent/settings.json'), {
        defaultProvider: 'bench',
        defaultModel: model.name,
        enableInstallTelemetry: false,
        // With its defaults, a small context is compacted after every answer.
        compaction: {reserveTokens: Math.min(16_384, quarter), keepRecentTokens: Math.min(20_000, quarter)},
      });
      return {PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1'};
    },
    oneShot: (prompt) => ['-p', prompt],
    shellCall: (command) => ({name: 'bash', args: {command}}),
    chat: {args: [], prompt: MODEL},
    skillsFolder: '.pi/agent/skills',
    basicTools: [],
    lacksMcp: true,
  },
};
