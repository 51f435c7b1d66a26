import {Args, Flags} from '@oclif/core';
import {withSpinner} from 'hermes/kit';
import {expandHome} from 'hermes/shared';
import {PluginsCommand} from '../../plugins-command.ts';

export default class PluginsLink extends PluginsCommand {
  static override summary = 'Use a plugin straight from its folder, while you work on it.';
  static override examples = ['<%= config.bin %> plugins link', '<%= config.bin %> plugins link ~/code/notes'];
  static override args = {folder: Args.string({default: '.', description: "The plugin's folder."})};
  static override flags = {
    install: Flags.boolean({summary: 'Run npm install if dependencies are missing.', default: true, allowNo: true}),
  };

  async run() {
    const {args, flags} = await this.parse(PluginsLink);
    const store = await this.store();
    return this.added('Linked', await withSpinner('Linking', () => store.link(expandHome(args.folder), flags)));
  }
}
