import {findTask} from '../../board/lookup.ts';
import {runsOf} from '../../board/queries.ts';
import {KanbanCommand, taskArg} from '../../cli/command.ts';
import {runLine} from '../../cli/format.ts';

export default class Runs extends KanbanCommand {
  static override summary = 'List the attempts at a task.';
  static override examples = ['<%= config.bin %> kanban runs t_3fa9'];
  static override args = {id: taskArg};

  async run() {
    const {args, flags} = await this.parse(Runs);
    const {db} = await this.board(flags);
    const runs = await runsOf(db, (await findTask(db, args.id)).id);
    if (runs.length === 0) this.remark('No runs yet.');
    for (const run of runs) this.log(runLine(run, this.zone));
    return runs;
  }
}
