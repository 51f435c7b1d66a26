import type {RegisterHook} from 'hermes/kit';
import type {CronArgs} from './manage.ts';
import {cronSettings} from './settings.ts';

const text = {type: 'string'};

const register: RegisterHook = ({api}) => {
  api.registerSettings(cronSettings);
  const load = () => import('./manage.ts');

  api.registerTool({
    name: 'cronjob',
    toolset: 'cronjob',
    description: 'Manage scheduled jobs. Each run is a new session, so a prompt must stand alone.',
    parameters: {
      type: 'object',
      properties: {
        action: {...text, enum: ['create', 'list', 'update', 'pause', 'resume', 'remove', 'restore', 'run']},
        job_id: text,
        schedule: {...text, description: 'every 2h, in 30m, every monday 9am, 0 9 * * *, or an ISO time'},
        prompt: text,
        name: text,
        repeat: {type: 'integer', description: 'How many runs'},
        deliver: {...text, description: 'local, or such as slack:#channel'},
        skills: {type: 'array', items: text},
        script: {...text, description: 'A shell command, whose output goes with the prompt'},
        no_agent: {type: 'boolean', description: "The script's output is the result"},
        workdir: text,
      },
      required: ['action'],
    },
    deferred: true,
    // A job that makes jobs could multiply without anyone looking.
    available: ({source, parent_session_id}) => source !== 'cron' && !parent_session_id && !api.profile.ephemeral,
    effects: async (args: CronArgs, {session}) => (await load()).effectsOf(api, args, session),
    summarize: ({action, job_id, schedule, script, prompt}: CronArgs) =>
      [action, job_id, schedule, script, prompt].filter(Boolean).join(' '),
    run: async (args: CronArgs, {session, isApproved}) => (await load()).manage(api, args, session, {isApproved}),
  });

  api.registerSlashCommand({
    name: 'cron',
    description: 'List and manage scheduled jobs',
    category: 'Tools & Skills',
    argsHint: '[add "SCHEDULE" PROMPT | pause|resume|run|remove|restore JOB]',
    subcommands: ['list', 'add', 'pause', 'resume', 'run', 'remove', 'restore'],
    async run(line, {session}) {
      const {manage, parseSlash} = await load();
      return manage(api, parseSlash(line, api.profile), session);
    },
  });

  api.registerService('cron', () => ({
    async serve(signal, log) {
      const [{Scheduler}, {describeRun}] = await Promise.all([import('./scheduler.ts'), import('./present.ts')]);
      await new Scheduler(api, signal).serve((run) => log(describeRun(run)), log);
    },
  }));
};

export default register;
