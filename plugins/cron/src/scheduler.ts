import {hostname} from 'node:os';
import {join} from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import {
  type Client,
  type ClientOptions,
  HermesError,
  type PluginApi,
  readTextIfExists,
  writeFileAtomic,
} from 'hermes/kit';
import {errorMessage, isAlive, thisProcess, timeZoneOf} from 'hermes/shared';
import {changeJobs, cronFolder, findJob, type Job, readJobs} from './job-file.ts';
import type {JobRun} from './job-types.ts';
import {type Claim, runJob} from './run-job.ts';
import {isTooFarOff, nextRun} from './schedule.ts';
import {cronSettings} from './settings.ts';

const POLL_MS = 1000;
const HEARTBEAT_MS = 60_000;

const heartbeatPath = (home: string) => join(cronFolder(home), 'last-tick');
export const lastTick = (home: string) => readTextIfExists(heartbeatPath(home))?.trim() ?? null;

/** The runs that this process has in hand. One whose end could not be saved leaves its record behind. */
const ownRuns = new Set<string>();
const runKey = ({id, runner}: Job) => `${id}@${runner?.at}`;

/** A runner on another machine cannot be asked, so it is given until the job's time is up. */
export function isRunning(job: Job): boolean {
  if (!job.runner) return false;
  const {host, until, ...holder} = job.runner;
  if (host !== hostname()) return Date.now() <= Date.parse(until);
  return holder.pid === process.pid ? ownRuns.has(runKey(job)) : isAlive({at: Date.parse(until), ...holder});
}

const isDue = (job: Job) =>
  job.enabled !== false && job.state !== 'paused' && Date.parse(job.next_run_at ?? '') <= Date.now() && !isRunning(job);
const hasLostRunner = (job: Job) => job.runner !== undefined && !isRunning(job);

function release(job: Job, error: string | null, missed = false): void {
  Object.assign(job, {runner: undefined, last_status: missed ? 'missed' : error ? 'error' : 'ok', last_error: error});
  if (job.state !== 'running') return;
  job.state = job.next_run_at ? 'scheduled' : 'completed';
  job.enabled = job.state === 'scheduled';
}

/** Runs jobs when they are due. A run is recorded before it starts, so none happens twice, even after a crash. */
export class Scheduler {
  readonly #api: PluginApi;
  readonly #client: Client;
  readonly #home: string;
  readonly #signal: AbortSignal;

  constructor(api: PluginApi, signal: AbortSignal, listeners?: Pick<ClientOptions, 'onEvent' | 'onNotice'>) {
    this.#api = api;
    this.#client = api.connect({source: 'cron', ...listeners});
    this.#home = api.profile.home;
    this.#signal = signal;
  }

  /** Runs what is due now, and waits for it. */
  async tick(onRun: (run: JobRun) => void): Promise<void> {
    await this.#beat();
    const ran = new Set<string>();
    const work = async () => {
      for (let claim = await this.#claimDue(ran); claim; claim = await this.#claimDue(ran))
        onRun(await this.#run(claim));
    };
    await Promise.all(Array.from({length: this.#mostAtOnce()}, work));
  }

  /** Until the signal fires. A long job holds up no other, and a problem is reported once. */
  async serve(onRun: (run: JobRun) => void, onProblem: (text: string) => void): Promise<void> {
    const running = new Set<Promise<unknown>>();
    let lastProblem = '';
    const report = (error: unknown) => {
      if (errorMessage(error) !== lastProblem) onProblem(errorMessage(error));
      lastProblem = errorMessage(error);
    };
    for (
      let lastBeat = 0;
      !this.#signal.aborted;
      await sleep(POLL_MS, undefined, {signal: this.#signal}).catch(() => {})
    ) {
      try {
        if (Math.abs(Date.now() - lastBeat) > HEARTBEAT_MS) {
          await this.#beat();
          lastBeat = Date.now();
        }
        while (running.size < this.#mostAtOnce()) {
          const claim = await this.#claimDue(new Set());
          if (!claim) break;
          const run: Promise<unknown> = this.#run(claim)
            .then(onRun, report)
            .finally(() => running.delete(run));
          running.add(run);
        }
      } catch (error) {
        report(error);
      }
    }
    await Promise.all(running);
  }

  /** An extra run, which leaves the schedule as it is. */
  async runNow(reference: string): Promise<JobRun> {
    const job = await changeJobs(this.#home, (jobs) => {
      const found = findJob(jobs, reference);
      if (isRunning(found)) throw new HermesError('job_busy', `The job ${found.id} is running already.`);
      return this.#claim(found);
    });
    return this.#run({job});
  }

  /** Notes that someone is ticking, and mends next runs that were worked out while the clock was ahead. */
  async #beat(): Promise<void> {
    const now = new Date();
    writeFileAtomic(heartbeatPath(this.#home), now.toISOString());
    const zone = timeZoneOf(this.#api.profile);
    const isStranded = ({schedule, next_run_at}: Job) => {
      try {
        return (
          Date.parse(next_run_at ?? '') > now.getTime() &&
          isTooFarOff(schedule, new Date(next_run_at ?? ''), now, zone.name) &&
          Boolean(nextRun(schedule, now, zone.name))
        );
      } catch {
        // A damaged schedule is reported when the job falls due.
        return false;
      }
    };
    if (!readJobs(this.#home).some(isStranded)) return;
    await changeJobs(this.#home, (jobs) => {
      for (const job of jobs.filter(isStranded))
        job.next_run_at = nextRun(job.schedule, now, zone.name)?.toISOString() ?? null;
    });
  }

  #mostAtOnce(): number {
    return this.#api.profile.get(cronSettings.parallel) || Math.max(1, readJobs(this.#home).length);
  }

  #claim(job: Job): Job {
    const until = new Date(
      Date.now() + this.#api.profile.get(cronSettings.timeout) * 1000 + HEARTBEAT_MS,
    ).toISOString();
    job.last_run_at = new Date().toISOString();
    job.runner = {...thisProcess(), host: hostname(), until};
    ownRuns.add(runKey(job));
    return job;
  }

  async #claimDue(ran: Set<string>): Promise<Claim | undefined> {
    const isWanted = (job: Job) => isDue(job) && !ran.has(job.id);
    if (this.#signal.aborted || !readJobs(this.#home).some((job) => isWanted(job) || hasLostRunner(job)))
      return undefined;
    const timezone = timeZoneOf(this.#api.profile).name;
    const graceMs = this.#api.profile.get(cronSettings.grace) * 1000;
    return changeJobs(this.#home, (jobs) => {
      for (const job of jobs.filter(hasLostRunner))
        release(job, 'The process that ran it ended first. It may have had effects.');
      for (const job of jobs.filter(isWanted)) {
        try {
          const due = job.next_run_at;
          const missed = job.schedule.kind === 'once' && Date.now() - Date.parse(due ?? '') > graceMs;
          // In a file that was edited by hand, the counts may be in quotes.
          const repeat = {
            times: Number(job.repeat?.times) || null,
            completed: (Number(job.repeat?.completed) || 0) + (missed ? 0 : 1),
          };
          const isLast = job.schedule.kind === 'once' || (repeat.times !== null && repeat.completed >= repeat.times);
          const next = isLast ? null : nextRun(job.schedule, new Date(), timezone, new Date(job.next_run_at ?? 0));
          ran.add(job.id);
          Object.assign(job, {repeat, state: 'running', next_run_at: next?.toISOString() ?? null});
          return {job: this.#claim(job), due, missed};
        } catch (error) {
          // One bad job must not hold up the others.
          Object.assign(job, {enabled: false, state: 'paused', last_status: 'error', last_error: errorMessage(error)});
          this.#api.warn(`Paused the job ${job.id}: ${errorMessage(error)}`);
        }
      }
      return undefined;
    });
  }

  async #run(claim: Claim): Promise<JobRun> {
    try {
      const run = await runJob(this.#api, this.#client, claim, this.#signal);
      await changeJobs(this.#home, (jobs) => {
        for (const stored of jobs) if (stored.id === run.job_id) release(stored, run.error, run.missed);
      });
      return run;
    } finally {
      ownRuns.delete(runKey(claim.job));
    }
  }
}
