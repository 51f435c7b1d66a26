import {Args} from '@oclif/core';
import {alignColumns} from 'hermes/shared';
import {describeBoard} from '../../../board/boards.ts';
import {BoardsCommand} from '../../../cli/boards-command.ts';

export default class BoardsShow extends BoardsCommand {
  static override summary = 'Describe a board, by default the current one.';
  static override examples = ['<%= config.bin %> kanban boards show'];
  static override args = {slug: Args.string({description: "The board's short name."})};

  async run() {
    const {args} = await this.parse(BoardsShow);
    const board = await this.on(args.slug, describeBoard);
    const facts = {
      Board: board.slug,
      Name: board.name,
      About: board.description,
      Database: board.db_path,
      Folder: board.default_workdir,
      Tasks: String(board.total),
    };
    this.log(alignColumns(Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : []))));
    return board;
  }
}
