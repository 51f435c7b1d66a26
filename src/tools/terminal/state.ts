import type {Writable} from 'node:stream';
import type {ToolContext} from '../../kit/tools.ts';

declare module '../../kit/services.ts' {
  interface CoreServices {
    'terminal-state': TerminalState;
  }
}

/** A command that goes on while the agent does other things. */
export interface Job {
  readonly sessionId: string;
  readonly command: string;
  readonly cwd: string;
  readonly status: string;
  readonly isRunning: boolean;
  readonly stdin: Writable | undefined;
  log(context: ToolContext): string;
  news(context: ToolContext): string;
  explained(output: string): string;
  wait(ms: number, signal: AbortSignal): Promise<void>;
  kill(): Promise<void>;
}

/** What the terminal keeps alive between calls. All of it ends with its runtime. */
export class TerminalState {
  readonly processes = new Map<string, Job>();
  /** By session. Never written anywhere. */
  readonly sudoPasswords = new Map<string, string>();
  readonly #shared = new Map<string, Promise<{value: string; ended: Promise<unknown>}>>();
  readonly #closing = new AbortController();

  /** A connection or container that is started on first use, and again if it has ended. */
  async shared(
    key: string,
    start: (signal: AbortSignal) => Promise<{value: string; ended: Promise<unknown>}>,
  ): Promise<string> {
    let started = this.#shared.get(key);
    if (!started) {
      started = start(this.#closing.signal);
      this.#shared.set(key, started);
      const forget = () => this.#shared.delete(key);
      started.then(({ended}) => ended).then(forget, forget);
    }
    return (await started).value;
  }

  async endSession(id: string): Promise<void> {
    this.sudoPasswords.delete(id);
    const own = [...this.processes].filter(([, {sessionId}]) => sessionId === id);
    for (const [key] of own) this.processes.delete(key);
    await Promise.all(own.map(([, process]) => process.kill()));
  }

  async close(): Promise<void> {
    await Promise.all([...this.processes.values()].map((process) => process.kill()));
    this.#closing.abort();
    await Promise.allSettled([...this.#shared.values()].map(async (started) => (await started).ended));
  }
}

export const terminalState = (machine: Pick<ToolContext, 'service'>) => machine.service('terminal-state');
