import {HermesError, type KanbanService, type LinkedTask, type PluginApi} from 'hermes/kit';
import {errorMessage} from 'hermes/shared';
import type {TaskLink} from './database.ts';

async function kanbanOf(api: PluginApi): Promise<KanbanService> {
  const kanban = await api.service('kanban');
  if (!kanban) throw new HermesError('no_board', 'Tasks need the kanban plugin, which is not enabled.');
  return kanban;
}

/** A link to a task of the current board. */
export async function linkTo(api: PluginApi, reference: string): Promise<TaskLink> {
  const kanban = await kanbanOf(api);
  const board = kanban.currentBoard();
  const [task] = await kanban.tasks([reference], board);
  if (task) return {task_id: task.id, board};
  throw new HermesError('not_found', `The board has no task "${reference}".`, {
    suggestion: 'List the tasks with: hermes kanban list',
  });
}

/** The tasks that could be found. A link that names no board is tried on the current one, then on the others. */
export async function readTasks(api: PluginApi, links: readonly TaskLink[]): Promise<Map<TaskLink, LinkedTask>> {
  const found = new Map<TaskLink, LinkedTask>();
  // A board that is out of reach must not hide the goals, or the tasks of other boards.
  const warn = (error: unknown) => api.warn(`The goals' tasks could not be read: ${errorMessage(error)}`);

  async function search(kanban: KanbanService, board: string, wanted: TaskLink[]): Promise<void> {
    if (wanted.length === 0) return;
    const tasks = await kanban.tasks([...new Set(wanted.map(({task_id}) => task_id))], board);
    const byId = new Map(tasks.map((task) => [task.id, task]));
    for (const link of wanted) {
      const task = byId.get(link.task_id);
      if (task) found.set(link, task);
    }
  }

  try {
    const kanban = await kanbanOf(api);
    const current = kanban.currentBoard();
    for (const board of new Set(links.map((link) => link.board ?? current))) {
      await search(
        kanban,
        board,
        links.filter((link) => (link.board ?? current) === board),
      ).catch(warn);
    }
    const unplaced = () => links.filter((link) => link.board === null && !found.has(link));
    for (const board of unplaced().length > 0 ? await kanban.boards() : []) {
      if (board !== current) await search(kanban, board, unplaced()).catch(warn);
    }
  } catch (error) {
    warn(error);
  }
  return found;
}
