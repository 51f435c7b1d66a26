import {Args} from '@oclif/core';
import {UsageError} from 'hermes/kit';
import {shortPluginName} from 'hermes/shared';
import {PluginsCommand, pick} from '../../plugins-command.ts';

export default class PluginsUninstall extends PluginsCommand {
  static override summary = 'Remove an installed plugin, or unlink a linked one.';
  static override hiddenAliases = ['plugins:remove', 'plugins:rm'];
  static override examples = ['<%= config.bin %> plugins uninstall notes'];
  static override args = {name: Args.string({required: true, description: 'The plugin.'})};

  async run() {
    const {args} = await this.parse(PluginsUninstall);
    const name = shortPluginName(args.name);
    const store = await this.store();
    const entries = await store.entries();
    if (this.config.plugins.has(`@hermes/${name}`) && !entries.some((entry) => entry.name === args.name)) {
      throw new UsageError('built_in', `The plugin ${name} is part of Hermes.`, {
        suggestion: `Switch it off with \`hermes plugins disable ${name}\`.`,
      });
    }
    const entry = pick(args.name, entries, (found) => found.name, 'installed or linked plugin');
    await store.uninstall(entry.name);
    await this.setDisabled(name, false);
    this.log(entry.type === 'link' ? `Unlinked ${entry.name}; its folder stays.` : `Uninstalled ${entry.name}.`);
    return {name, package: entry.name};
  }
}
