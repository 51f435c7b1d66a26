import {join} from 'node:path';
import {readTextIfExists, UsageError, writeFileAtomic} from 'hermes/kit';
import {errorMessage} from 'hermes/shared';
import {cronFolder, type Job} from './job-file.ts';

const KEPT_VERSIONS = 20;

/** A job as it was just before a change. */
export interface JobVersion {
  saved_at: string;
  before: 'edit' | 'remove' | 'restore';
  job: Job;
}

/** Beside the jobs file, which stays as Hermes Agent knows it. */
const pathOf = (home: string) => join(cronFolder(home), 'history.json');

/** The newest first. */
export function readHistory(home: string): JobVersion[] {
  try {
    const {versions} = JSON.parse(readTextIfExists(pathOf(home)) ?? '{"versions": []}');
    if (Array.isArray(versions) && versions.every((version) => typeof version?.job?.id === 'string')) return versions;
    throw new Error('it must be {"versions": […]}, each with a job');
  } catch (error) {
    throw new UsageError('invalid_jobs_file', `Cannot read ${pathOf(home)}: ${errorMessage(error)}`, {
      suggestion: 'Correct it, or move it away.',
    });
  }
}

/** Call it inside `changeJobs`, so that the copy is saved first and under the same lock. */
export function keepVersion(home: string, job: Job, before: JobVersion['before']): void {
  const all = [{saved_at: new Date().toISOString(), before, job: {...job, runner: undefined}}, ...readHistory(home)];
  const dropped = all.filter((version) => version.job.id === job.id).slice(KEPT_VERSIONS);
  const versions = all.filter((version) => !dropped.includes(version));
  writeFileAtomic(pathOf(home), `${JSON.stringify({versions}, null, 2)}\n`, {mode: 0o600});
}

/** Each version with its number, which counts back from 1 within its job. */
export function numbered(versions: JobVersion[]): (JobVersion & {number: number})[] {
  const counts = new Map<string, number>();
  return versions.map((version) => {
    const number = (counts.get(version.job.id) ?? 0) + 1;
    counts.set(version.job.id, number);
    return {number, ...version};
  });
}
