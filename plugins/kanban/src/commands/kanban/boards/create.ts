import {resolve} from 'node:path';
import {Flags} from '@oclif/core';
import {expandHome} from 'hermes/shared';
import {describeBoard, switchBoard} from '../../../board/boards.ts';
import {updateBoardInfo} from '../../../board/info.ts';
import {openBoard} from '../../../board/open.ts';
import {BoardsCommand, slugArg} from '../../../cli/boards-command.ts';

export default class BoardsCreate extends BoardsCommand {
  static override summary = 'Make a board.';
  static override examples = [
    '<%= config.bin %> kanban boards create website --default-workdir ~/src/website --switch',
  ];
  static override args = {slug: slugArg};
  static override flags = {
    name: Flags.string({summary: 'A name to show.', helpValue: 'TEXT'}),
    description: Flags.string({summary: 'What it is for.', helpValue: 'TEXT'}),
    'default-workdir': Flags.string({summary: 'The folder of tasks that name no workspace.', helpValue: 'FOLDER'}),
    switch: Flags.boolean({summary: 'Make it the current board.'}),
  };

  async run() {
    const {args, flags} = await this.parse(BoardsCreate);
    const {name, description, 'default-workdir': folder} = flags;
    const board = await openBoard(this.host, {name: args.slug, create: true});
    try {
      await updateBoardInfo(board, {
        ...(name && {name}),
        ...(description && {description}),
        ...(folder && {default_workdir: resolve(expandHome(folder))}),
      });
      if (flags.switch) switchBoard(board);
      this.log(`The board ${board.location.slug} is at ${board.engine.label}`);
      return await describeBoard(board);
    } finally {
      await board.close();
    }
  }
}
