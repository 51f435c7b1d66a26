import {HermesError} from 'hermes/kit';
import {InterruptedError, shorten} from 'hermes/shared';
import type {Board} from '../board/board.ts';
import {parseJson, type TaskRow} from '../board/model.ts';
import {errorColumn} from '../board/runs.ts';
import {kanbanSettings} from '../settings.ts';
import {prepareWorkspace} from './workspace.ts';

const LONGEST_OUTPUT = 6000;

/** Whether this very command came from a model. One that a person puts in its place runs unconfined. */
async function isConfined({db}: Board, task: TaskRow, command: string): Promise<boolean> {
  const events = db.selectFrom('task_events').select('payload').where('task_id', '=', task.id);
  const event = await events.where('kind', '=', 'check_confined').executeTakeFirst();
  return (parseJson(event?.payload ?? null) as {command?: string} | null)?.command === command;
}

/** Runs a task's check in its workspace. A failure is recorded, and thrown with the output. */
export async function runCheck(board: Board, task: TaskRow, command: string, signal?: AbortSignal): Promise<void> {
  const api = await board.host.api();
  const cwd = await prepareWorkspace(board, task);
  const seconds = board.profile.get(kanbanSettings.checkTimeout);
  const options = {
    cwd,
    signal,
    timeoutMs: seconds * 1000,
    pipefail: true,
    confine: await isConfined(board, task, command),
  };
  const {exitCode, stopped, output: whole} = await api.runCommand(command, options);
  if (stopped === 'abort') throw new InterruptedError();
  if (exitCode === 0 && !stopped) return;

  const output = shorten(whole.trim(), LONGEST_OUTPUT, {headShare: 0.25});
  const ending = stopped ? `took more than ${seconds} s` : `exited with ${exitCode}`;
  await board.write(async (tx) =>
    tx.record(await tx.task(task.id), 'check_failed', {exit_code: exitCode, output: errorColumn(output)}),
  );
  const message = `${task.id} is not done: its check \`${command}\` ${ending} in ${cwd}.\n${output}`;
  throw new HermesError('check_failed', message.trim(), {
    suggestion: board.worker
      ? 'Fix the cause, then complete the task again.'
      : `Fix the cause, or skip the check with \`hermes kanban complete ${task.id} --force\`.`,
  });
}
