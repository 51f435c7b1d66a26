import {formatTable} from 'hermes/kit';
import {timeZoneOf} from 'hermes/shared';
import {listVersions} from '../../library/history.ts';
import {requireSkill} from '../../library/lookup.ts';
import {nameArg, SkillsCommand} from '../../skills-command.ts';

export default class SkillsHistory extends SkillsCommand {
  static override summary = 'List the changes that Hermes made to a skill.';
  static override examples = ['<%= config.bin %> skills history release'];
  static override args = {name: nameArg};

  async run() {
    const {args} = await this.parse(SkillsHistory);
    const versions = listVersions(this.library, args.name);
    const {name} = versions[0] ?? requireSkill(await this.inventory(), args.name);
    const changes = versions.map(({id, action, at, undone = false}) => ({id, action, at, undone}));
    const zone = timeZoneOf(this.library.profile);
    const rows = changes.map(({id, action, at, undone}) => [
      id,
      zone.format(at, 'second'),
      undone ? `${action} (undone)` : action,
    ]);
    this.log(rows.length > 0 ? await formatTable(['Id', 'When', 'Change'], rows) : `Hermes has not changed ${name}.`);
    return {name, changes};
  }
}
