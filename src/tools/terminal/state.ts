import type {ToolContext} from '../../kit/tools.ts';
import type {BackgroundProcess} from './background.ts';

declare module '../../kit/services.ts' {
  interface CoreServices {
    'terminal-state': TerminalState;
  }
}

/** What the terminal keeps alive between calls. All of it ends with its runtime. */
export class TerminalState {
  readonly processes = new Map<string, BackgroundProcess>();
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

export const stateOf = (machine: Pick<ToolContext, 'service'>) => machine.service('terminal-state');
