import {Args} from '@oclif/core';
import {ProfileCommand} from '../../cli/profile-command.ts';
import {describeProfile, findProfile} from '../../config/profiles.ts';

export default class ProfileShow extends ProfileCommand {
  static override summary = "Show a profile's folder and model.";
  static override examples = ['<%= config.bin %> profile show', '<%= config.bin %> profile show work'];
  static override args = {name: Args.string({description: 'The profile; the current one if left out.'})};

  async run() {
    const {args} = await this.parse(ProfileShow);
    const {location, env} = this.host;
    const profile = describeProfile(findProfile(location.root, args.name ?? location.name), env);
    this.log(`Profile   ${profile.name}${profile.active ? ' (active)' : ''}`);
    this.log(`Home      ${profile.home}`);
    this.log(`Model     ${profile.model ?? '-'}`);
    this.log(`Provider  ${profile.provider ?? '-'}`);
    if (profile.error) this.note(`Warning: ${profile.error}`);
    return profile;
  }
}
