import type {DeniedCall, LifecycleEvents, LifecycleResult, PluginApi} from 'hermes/kit';
import {findTask} from '../board/lookup.ts';
import {hostFromApi, withBoard} from '../board/open.ts';
import {recordDenials} from '../workers/denials.ts';
import {pinScripts} from '../workers/pins.ts';

const MOST_REMINDERS = 2;
const COUNT = 'kanban.reminders';

export const prepareWorker = (api: PluginApi) => withBoard(hostFromApi(api), pinScripts);

export const reportDenials = (api: PluginApi, calls: DeniedCall[]) =>
  withBoard(hostFromApi(api), (board) => recordDenials(board, calls));

/** Sends a worker back to work when it is about to stop with its task still open. */
export function remindWorker(api: PluginApi, {session}: LifecycleEvents['pre_verify']) {
  return withBoard(hostFromApi(api), async (board): Promise<LifecycleResult<'pre_verify'>> => {
    if (!board.worker) return undefined;
    const task = await findTask(board.db, board.worker.taskId);
    if (task.current_run_id !== board.worker.runId) return undefined;
    const message = `${task.id} is still open. Finish it and call kanban_complete, or call kanban_block and say why you cannot.`;
    const sent = session.data<number>(COUNT) ?? 0;
    if (sent >= MOST_REMINDERS) return undefined;
    await session.setData(COUNT, sent + 1);
    return {action: 'continue', message};
  });
}
