import type {KanbanService, PluginApi} from 'hermes/kit';
import {boardSlugs} from './board/boards.ts';
import {currentSlug} from './board/location.ts';
import {findTask} from './board/lookup.ts';
import {hostFromApi, withBoard} from './board/open.ts';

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
