import type {PluginApi} from 'hermes/kit';
import {boardSlugs} from './board/boards.ts';
import {currentSlug} from './board/location.ts';
import {findTask} from './board/lookup.ts';
import type {Task} from './board/model.ts';
import {hostFromApi, withBoard} from './board/open.ts';

/** What other plugins get from `api.service('kanban')`. */
export interface KanbanService {
  /** The tasks with these ids or unique prefixes, on the current board or a named one. Unknown ids are left out. */
  tasks(ids: readonly string[], board?: string): Promise<Pick<Task, 'id' | 'title' | 'status' | 'completed_at'>[]>;
  currentBoard(): string;
  boards(): Promise<string[]>;
}

export function createService(api: PluginApi): KanbanService {
  const unlessUnknown = (error: {code?: string}) => {
    if (error.code !== 'unknown_task') throw error;
  };
  return {
    currentBoard: () => currentSlug(api.profile),
    boards: () => boardSlugs(hostFromApi(api)),
    tasks: (ids, name) =>
      withBoard(
        hostFromApi(api),
        async ({db}) => {
          const found = [];
          for (const id of ids) {
            const task = await findTask(db, id).catch(unlessUnknown);
            if (task)
              found.push({id: task.id, title: task.title, status: task.status, completed_at: task.completed_at});
          }
          return found;
        },
        name,
      ),
  };
}
