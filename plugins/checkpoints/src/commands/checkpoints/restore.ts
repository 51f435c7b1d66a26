import {Args} from '@oclif/core';
import {HermesCommand} from 'hermes/kit';
import {Checkpoints} from '../../checkpoints.ts';
import {checkpointFlags} from '../../flags.ts';
import {describeRestore, restoreCommand} from '../../present.ts';

export default class CheckpointsRestore extends HermesCommand {
  static override summary = 'Put this folder back to a checkpoint. Its present state becomes checkpoint 1.';
  static override examples = [
    '<%= config.bin %> checkpoints restore 1',
    '<%= config.bin %> checkpoints restore 3 src/app.js',
  ];
  static override args = {
    checkpoint: Args.string({description: 'Its number or id.', required: true}),
    path: Args.string({description: 'Only this file or folder.'}),
  };
  static override flags = checkpointFlags;

  async run() {
    const {args} = await this.parse(CheckpointsRestore);
    const checkpoints = Checkpoints.holding(await this.host.api(), process.cwd(), args.checkpoint);
    const result = await checkpoints.restore(args.checkpoint, args.path);
    const [newest] = await checkpoints.list();
    if (checkpoints.root !== process.cwd()) this.log(`In ${checkpoints.root}:`);
    this.log(describeRestore(result, restoreCommand(this.host.profile(), newest?.id ?? '1')));
    return result;
  }
}
