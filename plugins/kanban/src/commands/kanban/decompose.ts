import {withSpinner} from 'hermes/kit';
import {plural} from 'hermes/shared';
import {decomposeTask} from '../../agent/decompose.ts';
import {KanbanCommand, taskArg} from '../../cli/command.ts';
import {taskTable} from '../../cli/format.ts';

export default class Decompose extends KanbanCommand {
  static override summary = 'Have the model split a task into linked subtasks.';
  static override examples = ['<%= config.bin %> kanban decompose t_3fa9'];
  static override args = {id: taskArg};

  async run() {
    const {args, flags} = await this.parse(Decompose);
    const board = await this.board(flags);
    const api = await this.host.api();
    const split = await withSpinner('Planning', () => decomposeTask(board, api, args.id, this.interrupts()));
    this.log(await taskTable(split.subtasks, this.zone));
    this.remark(`${split.task_id} now waits for ${plural(split.subtasks.length, 'subtask')}.`);
    return split;
  }
}
