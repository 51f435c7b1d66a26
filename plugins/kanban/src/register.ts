import type {PluginApi} from 'hermes/kit';
import {isWorkerSession, registerTools} from './agent/declarations.ts';
import {kanbanSettings} from './settings.ts';
import {registerViews} from './views/register.ts';

export default function register({api, config}: {api: PluginApi; config: {root: string}}): void {
  api.registerSettings(kanbanSettings);
  api.registerService('kanban', async () => (await import('./service.ts')).createService(api));
  registerTools(api);
  api.registerSlashCommand({
    name: 'kanban',
    description: 'Show or change the task board',
    category: 'Tools & Skills',
    argsHint: '[COMMAND …]',
    subcommands: ['list', 'show', 'create', 'assign', 'move', 'comment', 'complete', 'stats', 'dispatch'],
    run: async (args, context) => (await import('./agent/slash.ts')).kanbanSlash(api, args, context),
  });
  api.on('pre_verify', async (run) =>
    isWorkerSession(api, run.session) ? (await import('./agent/reminder.ts')).remindWorker(api, run) : undefined,
  );
  api.on('doctor', async (payload) => (await import('./doctor.ts')).addBoards(api.profile, payload));
  registerViews(api, config);
}
