import {rmSync, statSync} from 'node:fs';
import {homedir} from 'node:os';
import {dirname, resolve} from 'node:path';
import {Flags} from '@oclif/core';
import {HermesCommand} from 'hermes/kit';
import {plural} from 'hermes/shared';
import {listBackups, nextBackup, nextSnapshot} from '../archives.ts';
import {homeOf} from '../home.ts';
import {backUp} from '../save.ts';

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
    const home = homeOf(this.host, this.config, this.interrupts());
    const output = flags.output ?? homedir();
    const isFolder = output.endsWith('/') || statSync(output, {throwIfNoEntry: false})?.isDirectory();
    const archive = flags.quick
      ? await nextSnapshot(home, flags.label)
      : isFolder
        ? await nextBackup(home, resolve(output))
        : {path: resolve(output), order: Date.now()};

    const result = await backUp(home, archive, flags.quick ? 'snapshot' : 'all');
    const surplus = flags.keep ? (await listBackups(home, dirname(archive.path))).slice(flags.keep) : [];
    for (const {path} of surplus) if (path !== archive.path) rmSync(path, {force: true});
    for (const warning of result.warnings) this.note(warning);
    this.log(`Saved ${plural(result.files, 'file')} in ${result.path}`);
    return result;
  }
}
