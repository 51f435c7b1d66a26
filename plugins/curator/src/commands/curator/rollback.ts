import {Flags} from '@oclif/core';
import {confirm, formatTable} from 'hermes/kit';
import {timeZoneOf} from 'hermes/shared';
import {CuratorCommand, yesFlag} from '../../curator-command.ts';

export default class CuratorRollback extends CuratorCommand {
  static override summary = 'Return all skills to a backup. What is there now is backed up first.';
  static override examples = ['<%= config.bin %> curator rollback --list', '<%= config.bin %> curator rollback --yes'];
  static override flags = {
    list: Flags.boolean({summary: 'List the backups.', exclusive: ['id']}),
    id: Flags.string({summary: 'The backup; the newest by default.'}),
    yes: yesFlag,
  };

  async run() {
    const {flags} = await this.parse(CuratorRollback);
    const backups = await this.backups();
    if (flags.list) {
      await this.warnOfUnfinished();
      const all = backups.list();
      const zone = timeZoneOf(this.host.profile());
      const rows = all.map(({id, created_at, archive_bytes, reason}) => [
        id,
        zone.format(created_at),
        archive_bytes,
        reason,
      ]);
      this.log(rows.length > 0 ? await formatTable(['Id', 'Made', 'Bytes', 'Reason'], rows) : 'There are no backups.');
      return {backups: all};
    }
    const {id} = backups.find(flags.id);
    if (!(await confirm(`Return all skills to the backup ${id}?`, flags))) return {id, rolled_back: false};
    const safety = await backups.rollBack(id);
    this.log(`Rolled back to ${id}. To undo this: hermes curator rollback --id ${safety}`);
    return {id, rolled_back: true, safety_backup: safety};
  }
}
