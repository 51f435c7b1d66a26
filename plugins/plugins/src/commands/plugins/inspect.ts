import {Args} from '@oclif/core';
import {alignColumns} from 'hermes/shared';
import {PluginsCommand, pick} from '../../plugins-command.ts';

export default class PluginsInspect extends PluginsCommand {
  static override summary = 'Show where a plugin is, and the commands and tools that it adds.';
  static override examples = ['<%= config.bin %> plugins inspect hooks'];
  static override args = {name: Args.string({required: true, description: 'The plugin.'})};

  async run() {
    const {args} = await this.parse(PluginsInspect);
    const found = pick(args.name, await this.host.inspectPlugins(), (plugin) => plugin.package);
    const entry = (await (await this.store()).entries()).find(({name}) => name === found.package);
    const plugin = {...found, from: entry?.url ?? entry?.tag ?? null};
    const {registers, ...facts} = plugin;
    const rows = Object.entries({...facts, ...registers}).flatMap(([key, value]) => {
      const text = [value ?? []].flat().join(', ');
      return text ? [[`${key.replaceAll('_', ' ')}:`, text]] : [];
    });
    this.log(alignColumns(rows));
    return plugin;
  }
}
