import {join} from 'node:path';
import type {Tool} from '@modelcontextprotocol/sdk/types.js';
import {type PluginApi, type PluginSession, timerMs} from 'hermes/kit';
import {errorMessage, jsonCache, unlessAborted} from 'hermes/shared';
import type {Connection} from './connection.ts';
import {checkServer, readServer, type ServerConfig} from './server-config.ts';
import {mcpSettings} from './settings.ts';
import {defineTool, fingerprint, offeredTools} from './tools.ts';

/** What is known of a server without starting it. */
interface Known {
  tools?: Tool[] | undefined;
  /** When it was last asked, whether or not it answered. */
  asked_at: number;
}

const LIST_LIFETIME_MS = 24 * 3_600_000;
/** A server that has just made one run wait in vain does not get to do that to each of the next. */
const SILENCE_LIFETIME_MS = 10 * 60_000;

const identityOf = ({name, command, args, env, cwd, url, headers}: ServerConfig) =>
  fingerprint(JSON.stringify([name, command, args, env, cwd, url, headers]));

/** A profile's servers. One starts only when its tools are unknown or one of them is called. */
export class Servers {
  readonly #api: PluginApi;
  readonly #version: string;
  readonly #live = new Map<string, Promise<{connection: Connection; ready: Promise<void>}>>();
  readonly #known = new Map<string, Known>();
  readonly #reported = new Set<string>();
  #isClosed = false;

  constructor(api: PluginApi, version: string) {
    this.#api = api;
    this.#version = version;
  }

  /** A server's tools for the next prompt. Problems are notices, and the prompt goes on without it. */
  async toolsFor(name: string, session: PluginSession, lent?: unknown) {
    const report = (problem: string) => {
      if (!this.#reported.has(problem) && !this.#isClosed) session.notice('warning', 'mcp', problem);
      this.#reported.add(problem);
    };
    try {
      const server = lent ? checkServer(name, lent) : readServer(this.#api.profile, name);
      if (!server.enabled) return [];
      const known = this.known(server);
      const age = Date.now() - (known?.asked_at ?? 0);
      if (!known?.tools || age > LIST_LIFETIME_MS) {
        const connecting = this.connect(server, session.cwd)
          .catch((error: unknown) => report(errorMessage(error)))
          .then(() => true);
        const mayWait = !known?.tools && age > SILENCE_LIFETIME_MS;
        const hasAnswered = await within(connecting, mayWait ? this.#api.profile.get(mcpSettings.startupWait) : 0);
        if (!hasAnswered && mayWait) this.#remember(server, undefined);
        if (!hasAnswered && !known?.tools)
          report(
            `The MCP server ${name} has not answered yet, so this prompt goes without its tools. Try: hermes mcp test ${name}`,
          );
      }
      return offeredTools(server, this.known(server)?.tools ?? []).map((tool) =>
        defineTool(server, tool, async (args, cwd, signal) =>
          (await unlessAborted(this.connect(server, cwd), signal)).call(tool.name, args, signal),
        ),
      );
    } catch (error) {
      report(errorMessage(error));
      return [];
    }
  }

  known(server: ServerConfig): Known | undefined {
    const {tools, asked_at} = this.#known.get(identityOf(server)) ?? this.#cache(server).read();
    if (asked_at === undefined) return undefined;
    const known = {tools, asked_at};
    this.#known.set(identityOf(server), known);
    return known;
  }

  /** The live connection, made anew if the server has gone. */
  async connect(server: ServerConfig, cwd: string): Promise<Connection> {
    if (this.#isClosed) throw new Error('The MCP servers were reloaded. Try again after this prompt.');
    const key = identityOf(server);
    const current = this.#live.get(key);
    if (current && (await current).connection.isClosed && this.#live.get(key) === current) this.#live.delete(key);
    const live =
      this.#live.get(key) ??
      import('./connection.ts').then(({Connection}) => {
        const connection = new Connection(server, this.#api, this.#version);
        return {connection, ready: connection.open(cwd, (tools) => this.#remember(server, tools))};
      });
    this.#live.set(key, live);
    const {connection, ready} = await live;
    await ready;
    return connection;
  }

  /** Connects and says what came of it. */
  async test(server: ServerConfig, cwd: string): Promise<Tool[]> {
    await this.connect(server, cwd);
    return offeredTools(server, this.known(server)?.tools ?? []);
  }

  async close(): Promise<void> {
    const live = [...this.#live.values()];
    this.#isClosed = true;
    await Promise.allSettled(live.map(async (started) => (await started).connection.close()));
  }

  #cache(server: ServerConfig) {
    return jsonCache<Known>(join(this.#api.profile.home, 'cache', 'mcp', `${identityOf(server)}.json`));
  }

  #remember(server: ServerConfig, tools: Tool[] | undefined): void {
    const known = {tools, asked_at: Date.now()};
    this.#known.set(identityOf(server), known);
    if (this.#api.profile.ephemeral) return;
    this.#cache(server).write(known);
  }
}

function within<T>(promise: Promise<T>, seconds: number): Promise<T | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, timerMs(seconds), undefined);
    void promise.then(resolve).finally(() => clearTimeout(timer));
  });
}
