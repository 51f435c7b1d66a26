import {HermesCommand} from 'hermes/kit';
import {canAsk} from 'hermes/shared';
import {savedModel} from '../../catalog.ts';
import ModelSet from './set.ts';

export default class Model extends HermesCommand {
  static override summary = 'Pick the model for new sessions; without a terminal, show it.';
  static override examples = ['<%= config.bin %> model', '<%= config.bin %> model --json'];

  async run() {
    await this.parse(Model);
    const api = await this.host.api();
    const catalog = await api.service('model-catalog');
    const saved = savedModel(api);
    const alias = catalog.aliases().find(({alias}) => alias === saved?.toLowerCase());
    const provider = alias?.provider ?? catalog.sectionOwner() ?? 'auto';
    const model = alias?.model ?? saved;
    this.log(model ? `The model is ${provider}/${model}.` : 'No model is chosen.');
    if (canAsk() && !this.jsonEnabled()) return new ModelSet([], this.config).run();
    return {provider, model: model ?? null, alias: alias?.alias ?? null};
  }
}
