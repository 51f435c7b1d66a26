import {join} from 'node:path';
import {type PermissionMode, readTextIfExists, UsageError, withFileLock, writeFileAtomic} from 'hermes/kit';
import type {Holder} from 'hermes/shared';
import {errorMessage} from 'hermes/shared';
import type {Schedule} from './schedule.ts';

/** Hermes Agent's record, with `permissions`, `allow`, `confined` and `runner` added. Fields that we do not know are kept. */
export interface Job {
  id: string;
  name: string;
  prompt: string;
  schedule: Schedule;
  schedule_display?: string;
  skills?: string[] | null;
  skill?: string | null;
  deliver?: string | null;
  repeat?: {times: number | null; completed: number};
  state: string;
  enabled: boolean;
  created_at: string;
  next_run_at: string | null;
  last_run_at: string | null;
  last_status: string | null;
  last_error: string | null;
  model?: string | null;
  provider?: string | null;
  script?: string | null;
  no_agent?: boolean;
  workdir?: string | null;
  enabled_toolsets?: string[] | null;
  permissions?: PermissionMode;
  allow?: string[];
  /** A model chose the script or its folder, and nobody approved that, so it runs as that model's commands do. */
  confined?: boolean;
  /** The process that is running it now. */
  runner?: (Holder & {host: string; until: string}) | undefined;
}

export const cronFolder = (home: string) => join(home, 'cron');
const pathOf = (home: string) => join(cronFolder(home), 'jobs.json');

function readFile(home: string): {jobs: Job[]} {
  try {
    const data = JSON.parse(readTextIfExists(pathOf(home))?.trim() || '[]');
    const file = Array.isArray(data) ? {jobs: data} : data;
    const isWhole =
      Array.isArray(file?.jobs) &&
      file.jobs.every((job: Partial<Job> | null) => typeof job?.id === 'string' && job.schedule);
    if (!isWhole) throw new Error('it must be {"jobs": […]}, each with an id and a schedule');
    return file;
  } catch (error) {
    throw new UsageError('invalid_jobs_file', `Cannot read ${pathOf(home)}: ${errorMessage(error)}`, {
      suggestion: 'Correct it, or move it away.',
    });
  }
}

export const readJobs = (home: string) => readFile(home).jobs;

/** Lets `change` edit the jobs in place while every other writer waits. */
export function changeJobs<T>(home: string, change: (jobs: Job[]) => T): Promise<T> {
  return withFileLock(pathOf(home), () => {
    const file = readFile(home);
    const before = JSON.stringify(file);
    const result = change(file.jobs);
    if (JSON.stringify(file) !== before) {
      writeFileAtomic(pathOf(home), `${JSON.stringify({...file, updated_at: new Date().toISOString()}, null, 2)}\n`, {
        mode: 0o600,
      });
    }
    return result;
  });
}

/** By id, name, or the start of an id. */
export function findJob(jobs: Job[], reference: string): Job {
  const key = reference.trim().toLowerCase();
  const tests = [
    ({id}: Job) => id === key,
    ({name}: Job) => name?.toLowerCase() === key,
    ({id}: Job) => key !== '' && id.startsWith(key),
  ];
  const [job, ...others] = tests.map((test) => jobs.filter(test)).find((matches) => matches.length > 0) ?? [];
  if (!job)
    throw new UsageError('job_not_found', `There is no job "${reference}".`, {
      suggestion: '`hermes cron list --all` shows them.',
    });
  if (others.length === 0) return job;
  throw new UsageError(
    'job_ambiguous',
    `"${reference}" could be any of: ${[job, ...others].map(({id}) => id).join(', ')}.`,
  );
}

export const skillsOf = (job: Job) => (job.skills?.length ? job.skills : job.skill ? [job.skill] : []);
