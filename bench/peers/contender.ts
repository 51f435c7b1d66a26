import type {User} from '../bench.ts';
import type {Command} from '../processes.ts';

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
  command: Command;
  /** Needs the network unless it was done before. Returns the installed size in bytes. */
  install(): number;
  /** The arguments that print a setting whose value is the model's name. */
  configGet?: string[];
  agent?: Agent;
  board?: Board;
  server?: Server;
}

export interface Agent {
  /** Writes the settings, and returns the variables that go with them. */
  configure(setup: Setup): Record<string, string>;
  /** The arguments that answer one prompt, with every tool call approved unless they are known to be harmless. */
  oneShot(prompt: string, calls?: {isHarmless: boolean}): string[];
  /** The call with which a model runs a command. */
  shellCall(command: string): {name: string; args: object};
  /** The arguments that open the chat, and text that shows once it takes keys. */
  chat: {args: string[]; prompt: string};
  /** Within HOME. */
  skillsFolder: string;
  listSessions?: string[];
  /** The flags that leave only the shell and file tools. */
  basicTools?: string[];
  hasConfigYaml?: boolean;
  lacksMcp?: boolean;
}

/** Task N is called "Task number N", and its text is "What task N is about." */
export interface Board {
  fill(user: User, size: number): Promise<void>;
  /** Whether a task is stored, seen without the program's help. */
  holds(user: User, title: string): boolean;
  create(title: string): string[];
  showFirst: string[];
  listFifty?: string[];
  listJson: string[];
  diagnostics?: string[];
  /** A board of this size gets one run, and a larger one none. */
  slowFrom?: number;
}

/** Starts one run, passes on its text as it streams, and resolves when the run has succeeded. */
export type Follow = (onText: (text: string) => void) => Promise<void>;

export interface Server {
  config?: object;
  launch(port: number): {args: string[]; env?: Record<string, string>};
  connect(url: string): Promise<Follow>;
}

export const FAKE_KEY = 'fake-key-for-the-bench';
export const MCP_NAME = 'stockroom';
export const MODEL = 'bench-model';
