import {HermesCommand} from 'hermes/kit';
import {Checkpoints} from '../../checkpoints.ts';
import {checkpointFlags} from '../../flags.ts';
import {describeList} from '../../present.ts';

export default class CheckpointsList extends HermesCommand {
  static override summary = "List this folder's checkpoints, newest first.";
  static override examples = ['<%= config.bin %> checkpoints list'];
  static override flags = checkpointFlags;

  async run() {
    await this.parse(CheckpointsList);
    const checkpoints = await new Checkpoints(await this.host.api(), process.cwd()).list();
    this.log(await describeList(this.host.profile(), checkpoints));
    return checkpoints;
  }
}
