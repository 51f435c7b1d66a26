import {formatTable} from 'hermes/kit';
import {errorMessage, oneLine} from 'hermes/shared';
import {McpCommand} from '../../mcp-command.ts';
import {readServer} from '../../server-config.ts';
import {serverNames} from '../../settings.ts';
import {offeredTools} from '../../tools.ts';

export default class McpList extends McpCommand {
  static override summary = 'List the servers, without starting them.';
  static override examples = ['<%= config.bin %> mcp list'];

  async run() {
    await this.parse(McpList);
    const {profile, mask} = await this.host.api();
    const servers = await this.servers();
    const list = serverNames(profile).map((name) => {
      try {
        const server = readServer(profile, name);
        const target = mask(server.url ?? [server.command, ...(server.args ?? [])].join(' '));
        const listed = servers.known(server)?.tools;
        const tools = listed ? offeredTools(server, listed).length : null;
        return {name, enabled: server.enabled, target, tools, problem: null};
      } catch (error) {
        return {name, enabled: false, target: null, tools: null, problem: errorMessage(error)};
      }
    });
    const rows = list.map(({name, enabled, target, tools, problem}) => [
      name,
      problem ? 'invalid' : enabled ? (tools ?? 'unknown') : 'disabled',
      oneLine(problem ?? target ?? '', 100),
    ]);
    this.log(list.length > 0 ? await formatTable(['Name', 'Tools', 'Server'], rows) : 'There are no MCP servers.');
    return list;
  }
}
