import {Args, Flags} from '@oclif/core';
import {ProfileCommand} from '../../cli/profile-command.ts';
import {createProfile, findProfile} from '../../config/profiles.ts';

export default class ProfileCreate extends ProfileCommand {
  static override summary = 'Make a profile, empty or as a copy of another.';
  static override examples = [
    '<%= config.bin %> profile create work',
    '<%= config.bin %> profile create review --clone-from work',
  ];
  static override args = {name: Args.string({required: true, description: 'Letters, digits, - and _.'})};
  static override flags = {
    clone: Flags.boolean({summary: "Copy the current profile's config.yaml, .env and SOUL.md."}),
    'clone-all': Flags.boolean({summary: 'Copy everything, with sessions, memories and plugins. Its jobs are paused.'}),
    'clone-from': Flags.string({summary: 'Copy from this profile instead of the current one.', helpValue: 'NAME'}),
  };

  async run() {
    const {args, flags} = await this.parse(ProfileCreate);
    const {root, name: current} = this.host.location;
    const sourceName = flags['clone-from'] ?? (flags.clone || flags['clone-all'] ? current : undefined);
    const source = sourceName === undefined ? undefined : findProfile(root, sourceName);
    const clone = source && {source, everything: flags['clone-all'] ? this.mover : undefined};
    const {name, home} = await createProfile(root, args.name, clone);
    this.log(`Created the profile ${name}${source ? ` from ${source.name}` : ''}, in ${home}.`);
    for (const warning of this.warnings) this.note(warning);
    this.note(`Use it with \`hermes -p ${name}\`, or always with \`hermes profile use ${name}\`.`);
    return {name, home, cloned_from: source?.name ?? null, warnings: this.warnings};
  }
}
