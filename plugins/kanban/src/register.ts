import type {PluginApi} from 'hermes/kit';
import {isUnchosenDenial} from 'hermes/shared';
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
  api.on('on_session_start', async ({session}) => {
    if (isWorkerSession(api, session)) await (await import('./agent/worker.ts')).prepareWorker(api);
  });
  api.on('pre_tool_call', async ({session}) => {
    const denied = session.denied().filter(isUnchosenDenial);
    if (denied.length > 0 && api.profile.env('HERMES_KANBAN_TASK'))
      await (await import('./agent/worker.ts')).reportDenials(api, denied);
    return undefined;
  });
  api.on('pre_verify', async (run) =>
    isWorkerSession(api, run.session) ? (await import('./agent/worker.ts')).remindWorker(api, run) : undefined,
  );
  api.on('doctor', async (payload) => (await import('./doctor.ts')).addBoards(api.profile, payload));
  registerViews(api, config);
}
