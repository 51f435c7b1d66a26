import {formatTable, HermesCommand} from 'hermes/kit';
import {formatBytes} from 'hermes/shared';
import {candidates} from '../../arrival.ts';
import {openDaemon} from '../../models.ts';
import {describeModel, modelNames} from '../../shelf.ts';

export default class LocalList extends HermesCommand {
  static override summary = 'List the embedded models, and which of them are downloaded or in memory.';
  static override examples = ['<%= config.bin %> local list'];

  async run() {
    await this.parse(LocalList);
    const api = await this.host.api();
    const running = await (await openDaemon(api)).tell('status');
    const [preferred] = await candidates(api.profile, undefined);
    const described = await Promise.all(
      (await modelNames(api.profile)).map((name) => describeModel(api.profile, name)),
    );
    const models = described.map((model) => ({
      ...model,
      loaded: model.path === running?.path,
      default: model.name === preferred.name,
    }));
    const rows = models.map((model) => [
      model.default ? `${model.name} (default)` : model.name,
      model.loaded ? 'in memory' : model.state,
      model.download_bytes && formatBytes(model.download_bytes),
      model.disk_bytes ? formatBytes(model.disk_bytes) : null,
    ]);
    this.log(await formatTable(['Model', 'State', 'Download', 'On disk'], rows));
    return {models, pid: running?.pid ?? null};
  }
}
