import {HermesError} from 'hermes/kit';
import {readBytesIfExists} from 'hermes/shared';
import {findTask} from '../../board/lookup.ts';
import {KanbanCommand, taskArg} from '../../cli/command.ts';
import {countFlag} from '../../cli/flags.ts';
import {logPath} from '../../workers/log.ts';

export default class Log extends KanbanCommand {
  static override summary = "Print what a task's workers on this machine said and did.";
  static override examples = ['<%= config.bin %> kanban log t_3fa9 --tail 2000'];
  static override args = {id: taskArg};
  static override flags = {tail: countFlag('Only the last this many bytes.')};

  async run() {
    const {args, flags} = await this.parse(Log);
    const board = await this.board(flags);
    const {id} = await findTask(board.db, args.id);
    const path = logPath(board, id);
    const bytes = readBytesIfExists(path);
    if (!bytes) throw new HermesError('no_log', `No worker has run ${id} on this machine.`);
    // The cut may fall inside a character.
    const log = bytes
      .subarray(-(flags.tail ?? 0))
      .toString()
      .replace(/^\ufffd+/, '');
    this.log(log.trimEnd());
    return {task_id: id, path, log};
  }
}
