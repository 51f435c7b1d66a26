import {Args} from '@oclif/core';
import {HermesCommand} from 'hermes/kit';
import {Checkpoints} from '../../checkpoints.ts';
import {checkpointFlags} from '../../flags.ts';

export default class CheckpointsDiff extends HermesCommand {
  static override summary = 'Show what has changed in this folder since a checkpoint.';
  static override examples = ['<%= config.bin %> checkpoints diff 2'];
  static override args = {checkpoint: Args.string({description: 'Its number or id.', default: '1'})};
  static override flags = checkpointFlags;

  async run() {
    const {args} = await this.parse(CheckpointsDiff);
    const diff = await Checkpoints.holding(await this.host.api(), process.cwd(), args.checkpoint).diff(args.checkpoint);
    if (diff) this.log(diff.replace(/\n$/, ''));
    return {diff};
  }
}
