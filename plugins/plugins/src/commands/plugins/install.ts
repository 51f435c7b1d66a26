import {Args, Flags} from '@oclif/core';
import {withSpinner} from 'hermes/kit';
import {PluginsCommand} from '../../plugins-command.ts';
import {parseSource} from '../../source.ts';

export default class PluginsInstall extends PluginsCommand {
  static override summary = 'Install a plugin from npm, git, a tarball or a folder.';
  static override description = 'A plugin runs with all your permissions, so install only what you trust.';
  static override examples = [
    '<%= config.bin %> plugins install @acme/hermes-plugin-notes@2',
    '<%= config.bin %> plugins install acme/hermes-plugin-notes --ref v2.0.0',
    '<%= config.bin %> plugins install ./hermes-plugin-notes-2.0.0.tgz',
  ];
  static override args = {
    source: Args.string({required: true, description: 'A package, a git URL, OWNER/REPO on GitHub, or a path.'}),
  };
  static override flags = {ref: Flags.string({summary: 'The git branch, tag or commit.', helpValue: 'REF'})};

  async run() {
    const {args, flags} = await this.parse(PluginsInstall);
    const source = parseSource(args.source, flags.ref);
    const store = await this.store();
    return this.added('Installed', await withSpinner('Installing', () => store.install(source)));
  }
}
