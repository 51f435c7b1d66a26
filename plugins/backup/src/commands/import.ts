import {resolve} from 'node:path';
import {Args, Flags} from '@oclif/core';
import {confirm, HermesCommand, plural} from 'hermes/kit';
import {Archives} from '../archives.ts';

export default class Import extends HermesCommand {
  static override summary = 'Restore a backup or a snapshot into the Hermes home.';
  static override description =
    'Files that it replaces are first saved as a snapshot. Files that the archive lacks stay.';
  static override examples = ['<%= config.bin %> import ~/hermes-backup-20270105-093000.zip'];
  static override needsConfig = false;
  static override args = {archive: Args.string({description: 'A zip archive.', required: true})};
  static override flags = {
    force: Flags.boolean({char: 'f', aliases: ['yes'], charAliases: ['y'], summary: 'Replace files without asking.'}),
  };

  async run() {
    const {args, flags} = await this.parse(Import);
    const {home} = this.host.location;
    const result = await new Archives(home, this.host).restore(resolve(args.archive), (files) =>
      confirm(`Replace ${plural(files.length, 'file')} in ${home}?`, {yes: flags.force}),
    );
    this.log(
      `Restored ${plural(result.restored.length, 'file')}.${result.previous ? ` To undo this: hermes import ${result.previous}` : ''}`,
    );
    return result;
  }
}
