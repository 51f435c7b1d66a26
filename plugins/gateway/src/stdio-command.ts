import {Console} from 'node:console';
import {HermesCommand, type PluginApi, type SessionOptions} from 'hermes/kit';
import {ExitCode, permissionFlags, permissionModeOf} from 'hermes/shared';

const EXIT_GRACE_MS = 2000;

export interface ServeOptions {
  api: PluginApi;
  version: string;
  /** For each session that the client opens. */
  defaults: SessionOptions;
}

/** A command that speaks a protocol on stdin and stdout until stdin ends. */
export abstract class StdioCommand extends HermesCommand {
  static override flags = permissionFlags();

  protected abstract serve(options: ServeOptions, signal: AbortSignal): Promise<void>;

  /** `--json` is accepted like everywhere, but the output is JSON lines with or without it. */
  override jsonEnabled(): boolean {
    return false;
  }

  async run(): Promise<void> {
    const {flags} = await this.parse(this.ctor as typeof StdioCommand);
    // A plugin's stray console.log must not end up among the messages.
    globalThis.console = new Console(process.stderr);
    const signal = this.interrupts();
    const defaults = {permissions: permissionModeOf(flags), allow: flags.allow};
    try {
      await this.serve({api: await this.host.api(), version: this.config.version, defaults}, signal);
      signal.throwIfAborted();
    } catch (error) {
      // Output that nobody reads would keep the process for ever.
      if (process.stdout.writableLength > 0) setTimeout(() => process.exit(ExitCode.failed), EXIT_GRACE_MS).unref();
      throw error;
    } finally {
      process.stdin.destroy();
    }
  }
}
