import {readdirSync, rmSync, statSync} from 'node:fs';
import {homedir} from 'node:os';
import {dirname, join, resolve} from 'node:path';
import {Flags} from '@oclif/core';
import {HermesCommand, plural} from 'hermes/kit';
import {Archives, timestamp} from '../archives.ts';

export default class Backup extends HermesCommand {
  static override summary = 'Save the Hermes home as a zip archive, even while it is in use.';
  static override description = 'The archive holds your keys. Caches, downloads and checkpoints are left out.';
  static override examples = [
    '<%= config.bin %> backup',
    '<%= config.bin %> backup -o /mnt/backups --keep 7',
    '<%= config.bin %> backup --quick -l before-upgrade',
  ];
  static override needsConfig = false;
  static override flags = {
    output: Flags.string({
      char: 'o',
      summary: 'The archive, or a folder for it. Default: your home folder.',
      helpValue: 'PATH',
    }),
    quick: Flags.boolean({
      char: 'q',
      summary: 'Only settings and state, as a snapshot in the Hermes home.',
      exclusive: ['output', 'keep'],
    }),
    label: Flags.string({char: 'l', summary: "Part of the snapshot's name.", dependsOn: ['quick']}),
    keep: Flags.integer({
      char: 'k',
      summary: "Then delete all but this many of the profile's dated backups in that folder.",
      min: 1,
      helpValue: 'N',
    }),
  };

  async run() {
    const {flags} = await this.parse(Backup);
    const {home, name} = this.host.location;
    const archives = new Archives(home, this.host);
    const prefix = name === 'default' ? 'hermes-backup-' : `hermes-backup-${name}-`;
    const output = flags.output ?? homedir();
    const isFolder = output.endsWith('/') || statSync(output, {throwIfNoEntry: false})?.isDirectory();
    const path = resolve(isFolder ? join(output, `${prefix}${timestamp()}.zip`) : output);

    const result = await (flags.quick ? archives.snapshot(flags.label) : archives.backUp(path, 'all'));
    if (flags.keep) {
      const dated = readdirSync(dirname(path)).filter((file) =>
        new RegExp(`^${prefix}\\d{8}-\\d{6}\\.zip$`).test(file),
      );
      for (const file of dated.sort().slice(0, -flags.keep)) rmSync(join(dirname(path), file));
    }
    for (const warning of result.warnings) this.note(warning);
    this.log(`Saved ${plural(result.files, 'file')} in ${result.path}`);
    return result;
  }
}
