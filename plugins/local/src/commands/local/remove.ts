import {Args} from '@oclif/core';
import {HermesCommand, UsageError} from 'hermes/kit';
import {formatBytes} from 'hermes/shared';
import {openDaemon} from '../../models.ts';
import {planModel} from '../../plan.ts';
import {deleteStored} from '../../shelf.ts';

export default class LocalRemove extends HermesCommand {
  static override summary = 'Delete a downloaded model, or what there is of an unfinished one.';
  static override examples = ['<%= config.bin %> local remove qwen3-4b'];
  static override args = {model: Args.string({description: 'A name from `hermes local list`.', required: true})};

  async run() {
    const {model} = (await this.parse(LocalRemove)).args;
    const api = await this.host.api();
    const plan = await planModel(api.profile, model);
    const daemon = await openDaemon(api);
    const freed = deleteStored(plan);
    if (freed === 0) {
      throw new UsageError('model_missing', `Hermes has not downloaded ${model}, so nothing was deleted.`, {
        suggestion: 'Run `hermes local list` to see what it has.',
      });
    }
    if ((await daemon.tell('status'))?.path === plan.engine.path) await daemon.tell('stop');
    this.log(`Removed ${model}, which freed ${formatBytes(freed)}.`);
    return {name: model, freed_bytes: freed};
  }
}
