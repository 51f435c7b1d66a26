import {createHash} from 'node:crypto';
import {resolve} from 'node:path';
import {readSmallText} from 'hermes/kit';
import {shellQuote} from 'hermes/shared';
import type {Board} from '../board/board.ts';
import {findTask} from '../board/lookup.ts';
import {parseJson, type TaskRow} from '../board/model.ts';
import {scriptsRunBy} from './scripts.ts';
import {prepareWorkspace} from './workspace.ts';

/** The scripts of a check as they were before the task's first worker began, as digests by name. */
type Pins = {command: string; workspace: string | null; scripts: Record<string, string>};

async function digests(board: Board, task: TaskRow, command: string): Promise<Pins['scripts']> {
  const api = await board.host.api();
  const cwd = await prepareWorkspace(board, task);
  const isRemote = api.childEnv().TERMINAL_ENV?.toLowerCase() === 'ssh';
  const scripts = await scriptsRunBy(command, async (path) => {
    if (isRemote) {
      const {exitCode, output} = await api.runCommand(`cat -- ${shellQuote(path)}`, {cwd, timeoutMs: 60_000});
      return exitCode === 0 ? output : undefined;
    }
    try {
      const text = readSmallText(resolve(cwd, path));
      // A compiled program is the work's result, and changes with every build.
      return text?.includes('\0') ? undefined : text;
    } catch {
      return undefined;
    }
  });
  const digest = (text: string) => createHash('sha256').update(text).digest('hex').slice(0, 32);
  return Object.fromEntries([...scripts].map(([name, text]) => [name, digest(text)]));
}

/** Pins last until the task is completed, so that a retry cannot pass off an earlier worker's change as the original. */
async function currentPins({db}: Board, task: TaskRow): Promise<Pins | undefined> {
  const last = await db
    .selectFrom('task_events')
    .select(['kind', 'payload'])
    .where('task_id', '=', task.id)
    .where('kind', 'in', ['check_pinned', 'completed'])
    .orderBy('id', 'desc')
    .limit(1)
    .executeTakeFirst();
  const pins = last?.kind === 'check_pinned' ? (parseJson(last.payload) as Pins | null) : null;
  return pins?.command === task.verify_command && pins.workspace === task.workspace_path ? pins : undefined;
}

/** A worker calls this before it does anything. */
export async function pinScripts(board: Board): Promise<void> {
  const task = board.worker && (await findTask(board.db, board.worker.taskId));
  if (!task?.verify_command || (await currentPins(board, task))) return;
  const scripts = await digests(board, task, task.verify_command);
  const pins: Pins = {scripts, command: task.verify_command, workspace: task.workspace_path};
  await board.write(async (tx) => tx.record(task, 'check_pinned', pins));
}

/** The names of the check's scripts that were there before the task, and have changed or gone since. */
export async function changedScripts(board: Board, task: TaskRow): Promise<string[]> {
  const pins = await currentPins(board, task);
  if (!pins) return [];
  const now = await digests(board, task, pins.command);
  return Object.keys(pins.scripts).filter((name) => now[name] !== pins.scripts[name]);
}
