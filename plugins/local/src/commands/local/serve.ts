import {Args, Flags} from '@oclif/core';
import {HermesCommand} from 'hermes/kit';
import {serveModels} from '../../daemon/server.ts';

export default class LocalServe extends HermesCommand {
  static override summary = 'Hold the embedded model in memory. Hermes starts this by itself.';
  static override examples = ['<%= config.bin %> local serve ~/.hermes/downloads/engine /tmp/model.sock'];
  static override hidden = true;
  static override needsConfig = false;
  static override flags = {ephemeral: Flags.boolean({summary: 'Write nothing in the home.'})};
  static override args = {folder: Args.string({required: true}), socket: Args.string({required: true})};

  async run() {
    const {args} = await this.parse(LocalServe);
    await serveModels(args);
    // A reply may still be under way in llama.cpp's threads.
    process.exit();
  }
}
