import {HermesCommand} from 'hermes/kit';
import {openDaemon} from '../../models.ts';

export default class LocalStop extends HermesCommand {
  static override summary = 'Take the embedded model out of memory now.';
  static override examples = ['<%= config.bin %> local stop'];

  async run() {
    await this.parse(LocalStop);
    const status = await (await openDaemon(await this.host.api())).tell('stop');
    this.log(status ? 'Stopped the embedded model.' : 'The embedded model is not running.');
    return {stopped: status !== undefined};
  }
}
