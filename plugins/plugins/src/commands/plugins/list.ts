import {formatTable} from 'hermes/kit';
import {oneLine} from 'hermes/shared';
import {describePlugin} from '../../describe.ts';
import {PluginsCommand} from '../../plugins-command.ts';

export default class PluginsList extends PluginsCommand {
  static override summary = "List the profile's plugins, and the state of each.";
  static override hiddenAliases = ['plugins:ls'];
  static override examples = ['<%= config.bin %> plugins list'];

  async run() {
    await this.parse(PluginsList);
    const api = await this.host.api();
    const plugins = await Promise.all((await this.host.plugins()).map((plugin) => describePlugin(plugin, api)));
    const rows = plugins.map(({name, version, source, status, problem, description}) => [
      name,
      version,
      source,
      status,
      oneLine(problem ?? String(description ?? ''), 100),
    ]);
    this.log(await formatTable(['name', 'version', 'source', 'status', 'about'], rows));
    return {plugins};
  }
}
