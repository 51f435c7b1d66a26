import {type Mover, sweepDrafts} from '../config/profiles.ts';
import {HermesCommand} from '../kit/command.ts';

/** What the `profile` commands share. They work while a configuration is broken. */
export abstract class ProfileCommand extends HermesCommand {
  static override needsConfig = false;

  /** What the plugins had to say of a clone or a rename. */
  protected readonly warnings: string[] = [];

  protected override async init(): Promise<void> {
    await super.init();
    sweepDrafts(this.host.location.root);
  }

  protected get mover(): Mover {
    return {host: this.host, plugins: this.config, warn: (text) => this.warnings.push(text)};
  }
}
