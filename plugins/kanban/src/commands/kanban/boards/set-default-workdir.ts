import {resolve} from 'node:path';
import {Args} from '@oclif/core';
import {expandHome} from 'hermes/shared';
import {updateBoardInfo} from '../../../board/info.ts';
import {BoardsCommand, slugArg} from '../../../cli/boards-command.ts';

export default class BoardsSetDefaultWorkdir extends BoardsCommand {
  static override summary = 'Set the folder of new tasks that name no workspace.';
  static override examples = ['<%= config.bin %> kanban boards set-default-workdir default ~/src/website'];
  static override args = {
    slug: slugArg,
    folder: Args.string({description: 'Leave it out to go back to scratch folders.'}),
  };

  async run() {
    const {args} = await this.parse(BoardsSetDefaultWorkdir);
    const default_workdir = args.folder ? resolve(expandHome(args.folder)) : null;
    const info = await this.on(args.slug, (board) => updateBoardInfo(board, {default_workdir}));
    this.log(`New tasks of ${info.slug} use ${default_workdir ?? 'scratch folders'}`);
    return info;
  }
}
