import {type PluginApi, type ProcessResult, runProcess} from 'hermes/kit';
import {describeDenial, describeError} from 'hermes/shared';
import type {Board} from '../board/board.ts';
import {blockRun, type Failure, failRun, releaseRun} from '../board/failures.ts';
import {type Outcome, parseList, type Status} from '../board/model.ts';
import {type ClaimedTask, updateClaim} from '../board/runs.ts';
import {formatSpan, formatTime} from '../board/time.ts';
import {kanbanSettings} from '../settings.ts';
import {briefOf} from './brief.ts';
import {holdLease} from './lease.ts';
import {logPath, WorkerLog} from './log.ts';
import {occupyFolder} from './occupy.ts';
import {pauseProfile} from './pauses.ts';
import {tidyUp} from './scratch.ts';
import {prepareWorkspace} from './workspace.ts';

/** Failures that say nothing about the task, and that the next task would meet too. */
const PAUSING_CODES = ['rate_limit', 'quota', 'budget_exceeded'];

export interface WorkerOptions {
  api: PluginApi;
  /** The permission flags to pass on. */
  permissionArgs: readonly string[];
  failureLimit?: number | undefined;
}

export interface RunReport {
  task_id: string;
  title: string;
  assignee: string | null;
  run_id: number;
  outcome: Outcome | null;
  /** The task's, afterwards. */
  status: Status;
  summary: string | null;
  error: string | null;
}

export type Ending = Failure | {outcome: 'reclaimed' | 'rate_limited' | 'blocked'; error: string};

/** Ties a child to this very board, whatever its own profile's settings say. It gets nothing from our `.env`. */
export function boardEnv({location}: Board, api: PluginApi): Record<string, string> {
  return {...api.profile.hermesEnv(), HERMES_KANBAN_DB: location.address, HERMES_KANBAN_BOARD: location.slug};
}

function explain({exitCode, stopped, stderr}: ProcessResult, {response, error}: WorkerLog, task: ClaimedTask): Ending {
  if (stopped === 'abort') return {outcome: 'reclaimed', error: 'Its supervisor stopped it.'};
  if (stopped === 'timeout') {
    return {outcome: 'timed_out', error: `It ran for longer than ${formatSpan(task.max_runtime_seconds ?? 0)}.`};
  }
  const said = [response?.error ?? error?.message, response?.suggestion ?? error?.suggestion].filter(Boolean).join(' ');
  if (PAUSING_CODES.includes(response?.code ?? error?.code ?? '')) return {outcome: 'rate_limited', error: said};
  if (error) return {outcome: 'spawn_failed', error: said};
  if (!response) {
    return {
      outcome: 'crashed',
      error: `The worker ended with exit code ${exitCode}. ${stderr.head + stderr.tail}`.trim(),
    };
  }
  const denials = response.denied.map(describeDenial).join(' ');
  // Another attempt would have the same permissions.
  if (response.code === 'denied') return {outcome: 'blocked', error: denials};
  return {outcome: 'crashed', error: `${said || 'The worker stopped without completing the task.'} ${denials}`.trim()};
}

/** Records how a run ended, unless the worker or someone else has ended it already. */
export async function concludeRun(board: Board, claimed: ClaimedTask, ending: Ending, failureLimit?: number) {
  return board.write(async (tx): Promise<RunReport> => {
    const run_id = claimed.current_run_id;
    const task = await tx.task(claimed.id);
    if (task.current_run_id === run_id) {
      const {outcome, error} = ending;
      if (outcome === 'rate_limited') await pauseProfile(tx, task.assignee ?? '', error);
      if (outcome === 'rate_limited' || outcome === 'reclaimed') await releaseRun(tx, task, outcome, error);
      else if (outcome === 'blocked') await blockRun(tx, task, error);
      else await failRun(tx, task, {outcome, error}, failureLimit);
    }
    const runs = tx.db.selectFrom('task_runs').select(['outcome', 'summary', 'error']);
    const run = await runs.where('id', '=', run_id).executeTakeFirstOrThrow();
    return {task_id: task.id, title: task.title, assignee: claimed.assignee, run_id, status: task.status, ...run};
  });
}

async function runWorker(board: Board, task: ClaimedTask, options: WorkerOptions, log: WorkerLog, signal: AbortSignal) {
  const {id, assignee, current_run_id: runId, model_override: model} = task;
  const cwd = await prepareWorkspace(board, task);
  const [file, ...launcher] = options.api.hermesCommand;
  const args = [
    `--profile=${assignee}`,
    'chat',
    '--query-file=-',
    '--source=kanban',
    '--json',
    '--quiet',
    `--in=${cwd}`,
  ];
  if (model) args.push(`--model=${model}`);
  for (const skill of parseList(task.skills)) args.push(`--skills=${skill}`);
  let recorded: Promise<unknown> | undefined;
  const recordPid = (pid: number) =>
    board.write(async (tx) => {
      const row = await tx.task(id);
      if (row.current_run_id !== runId) return;
      await updateClaim(tx, row, {worker_pid: pid});
      tx.record(row, 'spawned', {pid});
    });
  const input = await briefOf(board, id);
  const onWait = () => log.write(`Waiting for another board's worker to leave ${cwd}.`);
  const free = task.workspace_kind === 'dir' ? await occupyFolder(board.profile.root, cwd, signal, onWait) : undefined;
  const result = await runProcess(file, [...launcher, ...args, ...options.permissionArgs], {
    cwd,
    env: {
      ...boardEnv(board, options.api),
      HERMES_KANBAN_TASK: id,
      HERMES_KANBAN_RUN_ID: String(runId),
      HERMES_KANBAN_WORKSPACE: cwd,
      HERMES_PROFILE: assignee ?? '',
      HERMES_TENANT: task.tenant ?? '',
    },
    input,
    timeoutMs: task.max_runtime_seconds ? task.max_runtime_seconds * 1000 : undefined,
    signal,
    keepBytes: 10_000,
    onStdout: log.add,
    onStart(pid) {
      recorded = recordPid(pid).catch((error) => log.write(describeError(error).message));
    },
  }).finally(free);
  await recorded;
  log.write(result.stderr.head + result.stderr.tail);
  return explain(result, log, task);
}

/** Runs a claimed task's agent to its end, holding the lease meanwhile. The agent dies if this process does. */
export async function superviseRun(
  board: Board,
  task: ClaimedTask,
  options: WorkerOptions & {signal: AbortSignal; onActivity?(text: string): void},
): Promise<RunReport> {
  const log = new WorkerLog(logPath(board, task.id), options.onActivity);
  log.write(`== Run ${task.current_run_id}, ${task.assignee}, ${formatTime(Date.now() / 1000, board.zone)}`);
  const lease = holdLease(board, task, board.profile.get(kanbanSettings.leaseSeconds));
  const signal = AbortSignal.any([options.signal, lease.lost]);
  const ending = await runWorker(board, task, options, log, signal).catch(
    (error): Ending => ({outcome: signal.aborted ? 'reclaimed' : 'spawn_failed', error: describeError(error).message}),
  );
  await lease.release();
  const report = await concludeRun(board, task, ending, options.failureLimit);
  log.write(`== ${report.outcome}${report.error ? `: ${report.error}` : ''}`);
  await tidyUp(board, task.id);
  return report;
}
