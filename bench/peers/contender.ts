/** A server that speaks the OpenAI formats. `url` ends in `/v1`. */
export interface Model {
  url: string;
  name: string;
  contextLength: number;
}

export interface Setup {
  home: string;
  cwd: string;
  model: Model;
  /** The script of a stdio MCP server, for Node to run. */
  mcpServer?: string;
  /** More keys for a `config.yaml`. */
  config?: object;
}

/** A program under measurement: ours or a peer. A feature that it lacks is left out. */
export interface Contender {
  /** Its name on the command line. */
  id: string;
  name: string;
  version: string;
  /** The program, with the arguments that come before all others. */
  command: [string, ...string[]];
  /** Needs the network unless it was done before. Returns the installed size in bytes. */
  install(): number;
  agent?: Agent;
}

export interface Agent {
  /** Writes the settings, and returns the variables that go with them. */
  configure(setup: Setup): Record<string, string>;
  /** The arguments that answer one prompt, with every tool call approved. */
  oneShot(prompt: string): string[];
  /** The call with which a model runs a command. */
  shellCall(command: string): {name: string; args: object};
}

export const FAKE_KEY = 'fake-bench-key';
