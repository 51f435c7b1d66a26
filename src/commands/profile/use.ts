import {Args} from '@oclif/core';
import {ProfileCommand} from '../../cli/profile-command.ts';
import {locateProfile} from '../../config/location.ts';
import {useProfile} from '../../config/profiles.ts';

export default class ProfileUse extends ProfileCommand {
  static override summary = 'Choose the profile that commands use without --profile.';
  static override examples = ['<%= config.bin %> profile use work', '<%= config.bin %> profile use default'];
  static override args = {name: Args.string({required: true, description: 'The profile.'})};

  async run() {
    const {args} = await this.parse(ProfileUse);
    const {name, home} = await useProfile(this.host.location.root, args.name);
    this.log(`The active profile is now ${name}.`);
    const here = locateProfile({name: undefined, env: this.host.env}).name;
    if (here !== name) this.note(`In this shell, HERMES_HOME still selects ${here}.`);
    return {name, home};
  }
}
