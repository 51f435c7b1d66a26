import {once} from 'node:events';
import {existsSync} from 'node:fs';
import {homedir} from 'node:os';
import {Client} from '@modelcontextprotocol/sdk/client/index.js';
import type {Transport} from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  type CallToolResult,
  CallToolResultSchema,
  ListToolsResultSchema,
  type Tool,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import {HermesError, jsonExcess, type PluginApi, timerMs} from 'hermes/kit';
import {errorMessage, expandHome, isHermesError, loadHttpClient} from 'hermes/shared';
import {limitedFetch, TOO_LARGE} from './message-limit.ts';
import {ProcessTransport} from './process-transport.ts';
import type {ServerConfig} from './server-config.ts';

const MAX_PAGES = 100;

async function transportFor(
  server: ServerConfig,
  api: PluginApi,
  cwd: string,
  onExcess: () => void,
): Promise<Transport> {
  if (server.command) {
    const place = {
      cwd: server.cwd ? expandHome(server.cwd) : existsSync(cwd) ? cwd : homedir(),
      env: {...api.childEnv(), ...server.env},
    };
    return new ProcessTransport(expandHome(server.command), server.args ?? [], place);
  }
  const url = new URL(server.url ?? '');
  const fetch = limitedFetch((await loadHttpClient()).fetchFor(api.profile), onExcess);
  const options = {requestInit: {headers: server.headers ?? {}}, fetch};
  if (server.transport === 'sse')
    return new (await import('@modelcontextprotocol/sdk/client/sse.js')).SSEClientTransport(url, options);
  return new (await import('@modelcontextprotocol/sdk/client/streamableHttp.js')).StreamableHTTPClientTransport(
    url,
    options,
  );
}

/** One session with one server. */
export class Connection {
  isClosed = false;
  readonly #server: ServerConfig;
  readonly #api: PluginApi;
  readonly #client: Client;
  readonly #closing = new AbortController();
  #transport: Transport | undefined;
  /** Why Hermes hung up on an HTTP server, if it did. */
  #ending: string | undefined;

  constructor(server: ServerConfig, api: PluginApi, version: string) {
    this.#server = server;
    this.#api = api;
    this.#client = new Client({name: 'hermes', version});
    this.#client.onclose = () => {
      this.isClosed = true;
    };
  }

  /** Reports the server's tools now, and whenever it says that they have changed. */
  async open(cwd: string, onTools: (tools: Tool[]) => void): Promise<void> {
    const seconds = this.#server.connect_timeout;
    let isLate = false;
    const timer = setTimeout(() => {
      isLate = true;
      void this.close();
    }, seconds * 1000);
    try {
      this.#transport = await transportFor(this.#server, this.#api, cwd, () => {
        this.#ending = TOO_LARGE;
        void this.close();
      });
      if (this.isClosed) throw new Error('Hermes is closing');
      // An SSE transport that is closed while it connects never settles.
      const closed = once(this.#closing.signal, 'abort').then(() => Promise.reject(new Error('the connection closed')));
      await Promise.race([this.#client.connect(this.#transport, {timeout: timerMs(2 * seconds)}), closed]);
      onTools(await this.#listTools());
      this.#client.setNotificationHandler(ToolListChangedNotificationSchema, async () =>
        onTools(await this.#listTools()),
      );
    } catch (error) {
      const failure = this.#failure(error, isLate ? `it did not answer within ${seconds} s` : undefined);
      await this.close();
      throw failure;
    } finally {
      clearTimeout(timer);
    }
  }

  async call(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    // The SDK never removes its listener, so each call gets a signal of its own.
    const options = {
      signal: AbortSignal.any([signal]),
      timeout: this.#server.timeout * 1000,
      resetTimeoutOnProgress: true,
      onprogress() {},
    };
    try {
      return await this.#client.request(
        {method: 'tools/call', params: {name, arguments: args}},
        CallToolResultSchema,
        options,
      );
    } catch (error) {
      // An HTTP session that the server has forgotten stays useless, so the next call starts a new one.
      if (this.#server.url && !signal.aborted && (error as Error).name !== 'McpError') await this.close();
      throw this.#failure(error);
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.#transport?.close();
    this.#closing.abort();
  }

  async #listTools(): Promise<Tool[]> {
    if (!this.#client.getServerCapabilities()?.tools) return [];
    const tools: Tool[] = [];
    let cursor: string | undefined;
    for (let page = 0; page === 0 || (cursor && page < MAX_PAGES); page++) {
      const listed = await this.#client.request(
        {method: 'tools/list', params: cursor ? {cursor} : {}},
        ListToolsResultSchema,
      );
      const excess = jsonExcess(listed.tools);
      if (excess) throw new Error(`its list of tools ${excess}`);
      for (const tool of listed.tools) tools.push(tool);
      cursor = listed.nextCursor;
    }
    return tools;
  }

  #failure(error: unknown, reason?: string): HermesError {
    const {cause, data} = error as {cause?: unknown; data?: unknown};
    const said = [
      errorMessage(error),
      !isHermesError(error) && cause && errorMessage(cause),
      data && JSON.stringify(data),
    ]
      .filter(Boolean)
      .join(': ');
    const ending = this.#transport instanceof ProcessTransport ? this.#transport.ending : this.#ending;
    return new HermesError(
      'mcp_failed',
      this.#api.mask(`The MCP server ${this.#server.name} failed: ${reason ?? ending ?? said}`),
      {cause: error},
    );
  }
}
