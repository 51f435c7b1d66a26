import {formatTable} from 'hermes/kit';
import {oneLine} from 'hermes/shared';
import {PluginsCommand} from '../../plugins-command.ts';

export default class PluginsList extends PluginsCommand {
  static override summary = "List the profile's plugins, and the state of each.";
  static override hiddenAliases = ['plugins:ls'];
  static override examples = ['<%= config.bin %> plugins list'];

  async run() {
    await this.parse(PluginsList);
    const plugins = await this.host.inspectPlugins();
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
