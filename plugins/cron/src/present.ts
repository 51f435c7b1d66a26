import {formatTable, type Profile} from 'hermes/kit';
import {oneLine, timeZoneOf} from 'hermes/shared';
import type {numbered} from './history.ts';
import type {Job} from './job-file.ts';
import type {JobRun} from './job-types.ts';
import {lastTick} from './scheduler.ts';

const RECENT_TICK_MS = 15 * 60_000;

export function localTime(iso: string | null, profile: Profile): string {
  return iso ? timeZoneOf(profile).format(iso) : '';
}

export async function describeJobs(jobs: Job[], profile: Profile): Promise<string> {
  if (jobs.length === 0) return 'There are no jobs.';
  const rows = jobs.map((job) => [
    job.id,
    oneLine(job.name ?? '', 40),
    job.schedule.display ?? job.schedule_display,
    job.state,
    job.state === 'paused' ? '' : localTime(job.next_run_at, profile),
    oneLine(job.last_error ?? job.last_status ?? '', 60),
  ]);
  return formatTable(['Id', 'Name', 'Schedule', 'State', 'Next run', 'Last result'], rows);
}

export async function describeVersions(versions: ReturnType<typeof numbered>, profile: Profile): Promise<string> {
  if (versions.length === 0) return 'There are no earlier versions.';
  const rows = versions.map(({job, number, saved_at, before}) => [
    job.id,
    number,
    localTime(saved_at, profile),
    before,
    oneLine(job.name ?? '', 30),
    job.schedule.display ?? job.schedule_display,
    oneLine(job.prompt || job.script || '', 60),
  ]);
  return formatTable(['Id', '#', 'Saved', 'Before', 'Name', 'Schedule', 'Does'], rows);
}

/** Says so when nothing is there to run the job. */
export function describeJob(verb: string, job: Job, profile: Profile): string {
  const line = `${verb} ${job.id} (${oneLine(job.name ?? '', 50)})`;
  if (verb === 'Removed') return `${line}. To undo this: hermes cron restore ${job.id}`;
  if (job.state !== 'scheduled') return `${line}.`;
  const isTicking = Math.abs(Date.now() - Date.parse(lastTick(profile.home) ?? '')) < RECENT_TICK_MS;
  const hint = isTicking
    ? ''
    : '\nJobs run only under `hermes cron daemon`, `hermes serve` or a regular `hermes cron tick`.';
  return `${line}. Next run: ${localTime(job.next_run_at, profile)} ${timeZoneOf(profile).name}.${hint}`;
}

export const describeRun = ({job_id, name, error, missed, output_path}: JobRun) =>
  `${job_id} (${oneLine(name ?? '', 40)}) ${error ? `${missed ? 'missed' : 'failed'}: ${error}` : 'ok'}  ${output_path}`;
