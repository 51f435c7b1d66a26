import {Args, Flags} from '@oclif/core';
import {ProfileCommand} from '../../cli/profile-command.ts';
import {deleteProfile, findRemovableProfile} from '../../config/profiles.ts';
import {confirm} from '../../kit/prompts.ts';

export default class ProfileDelete extends ProfileCommand {
  static override summary = 'Delete a profile with its settings, keys and sessions.';
  static override examples = ['<%= config.bin %> profile delete work', '<%= config.bin %> profile delete work -y'];
  static override args = {name: Args.string({required: true, description: 'The profile.'})};
  static override flags = {yes: Flags.boolean({char: 'y', summary: 'Do not ask first.'})};

  async run() {
    const {args, flags} = await this.parse(ProfileDelete);
    const location = findRemovableProfile(this.host.location.root, args.name);
    const {name, home} = location;
    const deleted = await confirm(`Delete the profile ${name} and everything in ${home}?`, flags);
    if (deleted) await deleteProfile(location);
    this.log(`${deleted ? 'Deleted' : 'Kept'} the profile ${name}.`);
    return {name, deleted};
  }
}
