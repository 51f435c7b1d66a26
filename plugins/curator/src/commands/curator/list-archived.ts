import {formatTable} from 'hermes/kit';
import {timeZoneOf} from 'hermes/shared';
import {CuratorCommand} from '../../curator-command.ts';

export default class CuratorListArchived extends CuratorCommand {
  static override summary = 'List the archived skills.';
  static override examples = ['<%= config.bin %> curator list-archived'];

  async run() {
    await this.parse(CuratorListArchived);
    const skills = await (await this.skills()).archived();
    const zone = timeZoneOf(this.host.profile());
    const rows = skills.map(({id, archived_at, reason}) => [id, zone.format(archived_at, 'day'), reason]);
    this.log(rows.length > 0 ? await formatTable(['Skill', 'Archived', 'Reason'], rows) : 'The archive is empty.');
    return {skills};
  }
}
