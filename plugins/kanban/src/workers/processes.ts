import {execFileSync} from 'node:child_process';
import {existsSync, readFileSync} from 'node:fs';
import {hostname} from 'node:os';
import {setTimeout as sleep} from 'node:timers/promises';
import {errorCode, isAlive} from 'hermes/shared';
import type {TaskRow} from '../board/model.ts';

const GRACE_MS = 3000;
const LOOK_MS = 25;

const hasProc = () => existsSync('/proc/self/stat');

/** The process that holds a claim, if that is on this machine. */
export function localHolder({claim_lock}: TaskRow): number | undefined {
  const [, host, pid] = /^(.*):(\d+)$/.exec(claim_lock ?? '') ?? [];
  return host === hostname() ? Number(pid) : undefined;
}

/** Whether the task's worker runs on this machine. */
export const hasLiveWorker = (task: TaskRow) =>
  task.worker_pid !== null && localHolder(task) !== undefined && isWorkerOf(task.id, task.worker_pid);

/** A worker's pid may have gone to a stranger, so being alive is not enough. */
export function isWorkerOf(taskId: string, pid: number): boolean {
  if (!isAlive({pid})) return false;
  try {
    const environment = hasProc()
      ? readFileSync(`/proc/${pid}/environ`, 'utf8')
      : execFileSync('ps', ['eww', '-p', String(pid)], {encoding: 'utf8'});
    return environment.split(/[\0\s]/).includes(`HERMES_KANBAN_TASK=${taskId}`);
  } catch {
    return false;
  }
}

/** Ends the task's worker if it runs on this machine, and waits until it is gone. */
export async function stopWorker(task: TaskRow): Promise<void> {
  for (const signal of ['SIGTERM', 'SIGKILL']) {
    if (task.worker_pid === null || !hasLiveWorker(task)) return;
    try {
      process.kill(task.worker_pid, signal);
    } catch (error) {
      if (errorCode(error) !== 'ESRCH') throw error;
    }
    for (let waited = 0; waited < GRACE_MS && hasLiveWorker(task); waited += LOOK_MS) await sleep(LOOK_MS);
  }
}
