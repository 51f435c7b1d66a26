import {Flags} from '@oclif/core';
import {confirm} from 'hermes/kit';
import {InterruptedError} from 'hermes/shared';
import {removeBoard} from '../../../board/boards.ts';
import {BoardsCommand, slugArg} from '../../../cli/boards-command.ts';

export default class BoardsRm extends BoardsCommand {
  static override summary = 'Set a board aside, or delete it.';
  static override examples = [
    '<%= config.bin %> kanban boards rm website',
    '<%= config.bin %> kanban boards rm website --delete --yes',
  ];
  static override args = {slug: slugArg};
  static override flags = {
    delete: Flags.boolean({summary: 'Delete its tasks for good.'}),
    yes: Flags.boolean({char: 'y', summary: 'Do not ask first.', dependsOn: ['delete']}),
  };

  async run() {
    const {args, flags} = await this.parse(BoardsRm);
    return this.on(args.slug, async (board) => {
      const {slug} = board.location;
      const forGood = flags.delete ?? false;
      if (forGood && !(await confirm(`Delete the board ${slug} and all its tasks?`, flags)))
        throw new InterruptedError();
      const kept_at = await removeBoard(board, {forGood});
      this.log(kept_at ? `Moved ${slug} to ${kept_at}` : `Deleted ${slug}`);
      return {slug, kept_at};
    });
  }
}
