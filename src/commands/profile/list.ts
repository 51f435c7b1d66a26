import {ProfileCommand} from '../../cli/profile-command.ts';
import {listProfiles} from '../../config/location.ts';
import {describeProfile} from '../../config/profiles.ts';
import {formatTable} from '../../kit/table.ts';

export default class ProfileList extends ProfileCommand {
  static override summary = 'List the profiles.';
  static override examples = ['<%= config.bin %> profile list'];

  async run() {
    await this.parse(ProfileList);
    const profiles = listProfiles(this.host.location.root).map((location) => describeProfile(location, this.host.env));
    const rows = profiles.map(({name, active, model, home}) => [name, active ? 'yes' : 'no', model ?? '-', home]);
    this.log(await formatTable(['name', 'active', 'model', 'home'], rows));
    for (const {error} of profiles) if (error) this.note(`Warning: ${error}`);
    if (!profiles.some(({active}) => active)) {
      this.note('Warning: The active profile no longer exists. Choose one with `hermes profile use NAME`.');
    }
    return {profiles};
  }
}
