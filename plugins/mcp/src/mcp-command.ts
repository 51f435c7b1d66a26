import {Args} from '@oclif/core';
import {formatTable, HermesCommand} from 'hermes/kit';
import {oneLine, plural} from 'hermes/shared';
import type {ServerConfig} from './server-config.ts';
import {Servers} from './servers.ts';
import {toolName} from './tools.ts';

export const nameArg = {name: Args.string({description: "The server's name.", required: true})};

export abstract class McpCommand extends HermesCommand {
  protected async servers(): Promise<Servers> {
    return new Servers(await this.host.api(), this.config.version);
  }

  /** Connects, prints the tools, and leaves their list in the cache for the next run. */
  protected async test(server: ServerConfig) {
    const servers = await this.servers();
    const found = await servers.test(server, process.cwd()).finally(() => servers.close());
    const tools = found.map(({name, description = ''}) => ({name: toolName(server.name, name), description}));
    this.log(`${server.name} has ${plural(tools.length, 'tool')}.`);
    if (tools.length > 0)
      this.log(
        await formatTable(
          ['Tool', 'Description'],
          tools.map(({name, description}) => [name, oneLine(description, 60)]),
        ),
      );
    return {name: server.name, tools};
  }
}
