import {once} from 'node:events';
import {Flags} from '@oclif/core';
import {withBoard} from '../../board/open.ts';
import {KanbanCommand} from '../../cli/command.ts';
import {claimsFor, mountBoard} from '../../web/routes.ts';

const TOKEN_SECONDS = 30 * 86_400;

export default class Dashboard extends KanbanCommand {
  static override summary = 'Serve the board as a live web page.';
  static override examples = [
    '<%= config.bin %> kanban dashboard',
    '<%= config.bin %> kanban dashboard --port 0 --json',
  ];
  static override flags = {
    port: Flags.integer({summary: 'The port; 0 picks a free one.', default: 9120, min: 0, max: 65_535, helpValue: 'N'}),
    host: Flags.string({summary: 'The address to listen on.', default: '127.0.0.1', helpValue: 'ADDRESS'}),
  };

  async run() {
    const {flags} = await this.parse(Dashboard);
    const slug = await withBoard(this.host, async ({location}) => location.slug, flags.board);
    const api = await this.host.api();
    api.connect({source: 'kanban', onNotice: ({text}) => this.note(text)});
    let token = '';
    api.registerRoutes({
      name: 'kanban-dashboard',
      scopedTokens: true,
      mount: (http) => {
        // An address ends up in a browser's history, so it never holds the host's own key.
        token = http.mintToken(claimsFor(slug), TOKEN_SECONDS);
        mountBoard(http, api, this.config.root, slug);
      },
    });
    const stopped = once(this.interrupts(), 'abort');
    const server = await api.serveHttp({host: flags.host, port: flags.port, groups: ['kanban-dashboard']});
    const url = `${server.url}/kanban#token=${token}`;
    if (this.jsonEnabled()) this.logJson({url, token, board: slug});
    else this.log(url);
    this.remark('Open this address in a browser. Ctrl+C stops the server.');
    await stopped;
    await server.close();
  }
}
