import {resolve} from 'node:path';
import {Args, Flags} from '@oclif/core';
import {confirm, HermesCommand} from 'hermes/kit';
import {plural, shellQuote} from 'hermes/shared';
import {homeOf} from '../home.ts';
import {restore} from '../restore.ts';

export default class Import extends HermesCommand {
  static override summary = 'Restore a backup or a snapshot into the Hermes home.';
  static override description =
    'Files that it replaces are first saved as a snapshot. Files that the archive lacks stay, spending is never undone, and work that has run since is held.';
  static override examples = ['<%= config.bin %> import ~/hermes-backup-20270105-093000.zip'];
  static override needsConfig = false;
  static override args = {archive: Args.string({description: 'A zip archive.', required: true})};
  static override flags = {
    yes: Flags.boolean({char: 'y', aliases: ['force'], charAliases: ['f'], summary: 'Replace files without asking.'}),
  };

  async run() {
    const {args, flags} = await this.parse(Import);
    const home = homeOf(this.host, this.config, this.interrupts());
    const result = await restore(home, resolve(args.archive), (question) => confirm(question, flags));
    const {restored, removed, previous, warnings} = result;
    for (const warning of warnings) this.note(`Warning: ${warning}`);
    if (!previous) {
      this.log('Nothing was changed.');
      return result;
    }
    const {name} = home.location;
    // Without its name, the command would reach whichever profile is active by then.
    const profile = this.host.profiles().length > 1 ? ` -p ${name}` : '';
    const alsoRemoved = removed.length > 0 ? ` and removed ${removed.length}` : '';
    const undo = `hermes${profile} import ${shellQuote(previous)}`;
    this.log(`Restored ${plural(restored.length, 'file')}${alsoRemoved}. To undo this: ${undo}`);
    return result;
  }
}
