import {Args} from '@oclif/core';
import {withSpinner} from 'hermes/kit';
import {ExitCode, errorMessage, InterruptedError} from 'hermes/shared';
import {PluginsCommand, pick} from '../../plugins-command.ts';

export default class PluginsUpdate extends PluginsCommand {
  static override summary = 'Install plugins again from where they came.';
  static override examples = ['<%= config.bin %> plugins update', '<%= config.bin %> plugins update notes'];
  static override outlivesReader = true;
  static override args = {name: Args.string({description: 'The plugin; all installed ones by default.'})};

  async run() {
    const {args} = await this.parse(PluginsUpdate);
    const store = await this.store();
    const installed = (await store.entries()).filter(({type}) => type === 'user');
    const chosen = args.name ? [pick(args.name, installed, ({name}) => name, 'installed plugin')] : installed;
    if (chosen.length === 0) this.log('No plugins are installed.');

    const [updated, failed] = [[], []] as [object[], object[]];
    for (const {name, url, tag = 'latest'} of chosen) {
      try {
        const pjson = await withSpinner(`Updating ${name}`, () => store.install(url ? {url} : {name, tag}));
        updated.push(this.added('Now at', pjson));
      } catch (error) {
        if (chosen.length === 1 || error instanceof InterruptedError) throw error;
        this.note(`Error: ${name} stays as it was. ${errorMessage(error)}`);
        failed.push({package: name, error: errorMessage(error)});
        process.exitCode = ExitCode.failed;
      }
    }
    return {updated, failed};
  }
}
