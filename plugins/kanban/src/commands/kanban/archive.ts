import {moveTask} from '../../board/transitions.ts';
import {BatchCommand, tasksArg} from '../../cli/batch-command.ts';

export default class Archive extends BatchCommand {
  static override summary = 'Hide tasks from lists. The children of an unfinished one are blocked.';
  static override examples = ['<%= config.bin %> kanban archive t_3fa9 t_81c0'];
  static override args = {ids: tasksArg};

  async run() {
    const {argv, flags} = await this.parse(Archive);
    const board = await this.board(flags);
    return this.each(argv, 'Archived', (id) => moveTask(board, id, 'archived'));
  }
}
