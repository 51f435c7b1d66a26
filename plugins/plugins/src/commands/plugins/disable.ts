import {Args} from '@oclif/core';
import {UsageError} from 'hermes/kit';
import {shortPluginName} from 'hermes/shared';
import {PluginsCommand, pick} from '../../plugins-command.ts';

export default class PluginsDisable extends PluginsCommand {
  static override summary = 'Switch a plugin off, with its commands, tools and prompt text.';
  static override examples = ['<%= config.bin %> plugins disable hooks'];
  static override args = {name: Args.string({required: true, description: 'The plugin, built in or not.'})};

  async run() {
    const {args} = await this.parse(PluginsDisable);
    // By name alone, because loading the plugin may be the very thing that goes wrong.
    const own = (await (await this.store()).entries()).map(({name}) => name);
    const builtIn = [...this.config.plugins.keys()].filter((name) => name !== this.config.name);
    const name = shortPluginName(pick(args.name, [...builtIn, ...own], String));
    if (name === 'plugins') {
      throw new UsageError('usage', 'The plugins commands cannot be disabled, since they enable the others.');
    }
    await this.setDisabled(name, true);
    this.log(`The plugin ${name} is disabled.`);
    return {name, enabled: false};
  }
}
