import type {McpServer} from '@agentclientprotocol/sdk/unstable';

const tableOf = (pairs: {name: string; value: string}[]) =>
  Object.fromEntries(pairs.map(({name, value}) => [name, value]));

function entryOf(server: McpServer, cwd: string | undefined) {
  if ('command' in server) return {command: server.command, args: server.args, env: tableOf(server.env), cwd};
  return 'url' in server ? {url: server.url, headers: tableOf(server.headers), transport: server.type} : {};
}

/** An editor's servers, as `mcp_servers` would hold them. */
export const mcpEntries = (servers: McpServer[], cwd: string | undefined) =>
  Object.fromEntries(servers.map((server) => [server.name, entryOf(server, cwd)]));
