import {randomBytes} from 'node:crypto';
import {oneLine, type PermissionMode, type PluginApi, timeZoneOf, UsageError} from 'hermes/kit';
import {jobFolder} from './folder.ts';
import {changeJobs, findJob, type Job, readJobs, skillsOf} from './job-file.ts';
import {checkReferences} from './references.ts';
import {nextRun, parseSchedule} from './schedule.ts';

/** What a person or the model can set. Undefined leaves a field as it is, and an empty text clears it. */
export interface JobFields {
  schedule?: string | undefined;
  prompt?: string | undefined;
  name?: string | undefined;
  /** How many runs; 0 is without end. */
  repeat?: number | undefined;
  deliver?: string | undefined;
  skills?: string[] | undefined;
  script?: string | undefined;
  no_agent?: boolean | undefined;
  workdir?: string | undefined;
  model?: string | undefined;
  provider?: string | undefined;
  enabled_toolsets?: string[] | undefined;
  permissions?: PermissionMode | undefined;
  allow?: string[] | undefined;
}

/** The scheduled jobs of one profile. */
export class Jobs {
  readonly #api: PluginApi;

  constructor(api: PluginApi) {
    this.#api = api;
  }

  list(): Job[] {
    return readJobs(this.#api.profile.home);
  }

  find(reference: string): Job {
    return findJob(this.list(), reference);
  }

  async create(fields: JobFields): Promise<Job> {
    const workdir = await jobFolder(this.#api, fields.workdir || undefined);
    await checkReferences(this.#api, {...fields, workdir});
    const job: Job = {
      id: randomBytes(6).toString('hex'),
      name: oneLine(fields.prompt || fields.script || fields.skills?.[0] || '', 50),
      prompt: '',
      schedule: parseSchedule(fields.schedule ?? '', new Date(), timeZoneOf(this.#api.profile).name),
      skills: [],
      deliver: 'local',
      repeat: {times: null, completed: 0},
      state: 'scheduled',
      enabled: true,
      created_at: new Date().toISOString(),
      next_run_at: null,
      last_run_at: null,
      last_status: null,
      last_error: null,
    };
    this.#apply(job, {...fields, workdir});
    await changeJobs(this.#api.profile.home, (jobs) => jobs.push(job));
    return job;
  }

  async update(reference: string, fields: JobFields): Promise<Job> {
    const stored = this.find(reference);
    const workdir = fields.workdir && (await jobFolder(this.#api, fields.workdir));
    // A skill that has gone since must not stand in the way of other changes.
    const added = fields.skills?.filter((name) => !skillsOf(stored).includes(name));
    await checkReferences(this.#api, {...fields, skills: added, workdir: (workdir ?? stored.workdir) || undefined});
    return this.#change(reference, (job) => this.#apply(job, {...fields, workdir}));
  }

  pause(reference: string): Promise<Job> {
    return this.#change(reference, (job) => Object.assign(job, {enabled: false, state: 'paused'}));
  }

  resume(reference: string): Promise<Job> {
    return this.#change(reference, (job) => {
      if (job.state === 'completed')
        throw new UsageError(
          'job_completed',
          `The job ${job.id} has had all its runs. Give it a new schedule instead.`,
        );
      if (job.enabled === false || !job.next_run_at) this.#start(job);
    });
  }

  /** Makes it due at the next tick. */
  trigger(reference: string): Promise<Job> {
    return this.#change(reference, (job) => {
      if (job.enabled === false) throw new UsageError('job_paused', `The job ${job.id} is ${job.state}.`);
      job.next_run_at = new Date().toISOString();
    });
  }

  /** Its outputs stay. */
  remove(reference: string): Promise<Job> {
    return this.#change(reference, (job, jobs) => jobs.splice(jobs.indexOf(job), 1));
  }

  #change(reference: string, change: (job: Job, jobs: Job[]) => unknown): Promise<Job> {
    return changeJobs(this.#api.profile.home, (jobs) => {
      const job = findJob(jobs, reference);
      change(job, jobs);
      return job;
    });
  }

  #start(job: Job): void {
    const next = nextRun(job.schedule, new Date(), timeZoneOf(this.#api.profile).name);
    Object.assign(job, {enabled: true, state: 'scheduled', next_run_at: next?.toISOString() ?? null});
  }

  #apply(job: Job, {schedule, repeat, ...fields}: JobFields): void {
    Object.assign(job, Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)));
    if (fields.skills) job.skill = fields.skills[0] ?? null;
    if (repeat !== undefined) job.repeat = {times: repeat > 0 ? repeat : null, completed: 0};
    if (schedule !== undefined) {
      job.schedule = parseSchedule(schedule, new Date(), timeZoneOf(this.#api.profile).name);
      job.schedule_display = job.schedule.display;
      if (job.state === 'completed' && job.repeat) job.repeat.completed = 0;
      if (job.state !== 'paused') this.#start(job);
    }
    if (job.no_agent ? !job.script : !job.prompt?.trim() && !job.skills?.length) {
      throw new UsageError(
        'invalid_job',
        job.no_agent ? 'A job without the agent needs a script.' : 'A job needs a prompt or a skill.',
      );
    }
  }
}
