import type {Config} from '@oclif/core';
import type {PluginApi} from 'hermes/kit';
import {settings} from './settings.ts';

export default function register({api, config}: {api: PluginApi; config: Config}): void {
  api.registerSettings(settings);
  api.on('doctor', async ({addDatabase}) => {
    addDatabase((await import('./database.ts')).recordsFile(api.profile.home));
  });
  api.on('sessions_deleted', async ({session_ids, ephemeral}) => {
    if (!ephemeral) await (await import('./database.ts')).forgetSessions(api, session_ids);
  });
  api.registerRoutes({
    name: 'api',
    scopedTokens: true,
    mount: async (http) => (await import('./mount.ts')).mount(http, config),
  });
}
