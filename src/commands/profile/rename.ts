import {Args} from '@oclif/core';
import {ProfileCommand} from '../../cli/profile-command.ts';
import {renameProfile} from '../../config/profiles.ts';

export default class ProfileRename extends ProfileCommand {
  static override summary = 'Give a profile another name.';
  static override examples = ['<%= config.bin %> profile rename work client'];
  static override args = {
    old: Args.string({required: true, description: 'The profile.'}),
    new: Args.string({required: true, description: 'Its new name.'}),
  };

  async run() {
    const {args} = await this.parse(ProfileRename);
    const {from, to} = await renameProfile(this.host.location.root, args.old, args.new, this.mover);
    this.log(`Renamed the profile ${from.name} to ${to.name}.`);
    for (const warning of this.warnings) this.note(warning);
    return {name: to.name, home: to.home, former_name: from.name, warnings: this.warnings};
  }
}
