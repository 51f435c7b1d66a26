import {kanbanSettings} from '../settings.ts';
import type {Transaction} from './board.ts';
import {enter} from './enter.ts';
import {queueStatus} from './links.ts';
import type {TaskRow} from './model.ts';
import {endRun, errorColumn} from './runs.ts';

/** Ends the task's run and queues the task again, without counting a failure. */
export async function releaseRun(
  tx: Transaction,
  task: TaskRow,
  outcome: 'reclaimed' | 'rate_limited',
  reason: string,
) {
  const runId = await endRun(tx, task, outcome, {error: reason});
  await enter(tx, task, await queueStatus(tx.db, task.id), {
    kind: outcome,
    details: {reason: errorColumn(reason)},
    runId,
  });
}

/** Ends the task's run and blocks the task, when trying again could not help. */
export async function blockRun(tx: Transaction, task: TaskRow, reason: string): Promise<void> {
  const runId = await endRun(tx, task, 'blocked', {error: reason});
  await tx.update(task, {block_kind: 'capability'});
  await enter(tx, task, 'blocked', {
    kind: 'blocked',
    details: {reason: errorColumn(reason), kind: 'capability'},
    runId,
  });
}

export interface Failure {
  outcome: 'crashed' | 'timed_out' | 'spawn_failed';
  error: string;
}

/** Ends the task's run as a failure. The task is queued again, or blocked once it reaches its limit. */
export async function failRun(tx: Transaction, task: TaskRow, failure: Failure, defaultLimit?: number): Promise<void> {
  const wasAskedToStop = await tx.db
    .selectFrom('task_events')
    .select('id')
    .where('task_id', '=', task.id)
    .where('run_id', '=', task.current_run_id)
    .where('kind', '=', 'reclaim_requested')
    .executeTakeFirst();
  if (wasAskedToStop) return releaseRun(tx, task, 'reclaimed', 'Taken back by hand.');

  const error = errorColumn(failure.error);
  const failures = task.consecutive_failures + 1;
  const limit = task.max_retries ?? defaultLimit ?? tx.board.profile.get(kanbanSettings.failureLimit);
  const runId = await endRun(tx, task, failure.outcome, {error});
  await tx.update(task, {consecutive_failures: failures, last_failure_error: error});
  const status = failures >= limit ? 'blocked' : await queueStatus(tx.db, task.id);
  await enter(tx, task, status, {kind: failure.outcome, details: {error, failures}, runId});
  if (status !== 'blocked') return;
  tx.record(task, 'gave_up', {failures, limit}, runId);
  // Hermes Agent lifts a block that lacks this event.
  tx.record(task, 'blocked', {reason: error}, runId);
}
