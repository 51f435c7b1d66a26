import {resolve} from 'node:path';
import {Args, Flags} from '@oclif/core';
import {HermesError, UsageError, withSpinner} from 'hermes/kit';
import {errorMessage, expandHome, InterruptedError, shellQuote, shortPluginName} from 'hermes/shared';
import {PluginsCommand} from '../../plugins-command.ts';
import {scaffold} from '../../scaffold.ts';

export default class PluginsCreate extends PluginsCommand {
  static override summary = 'Start a TypeScript plugin with a command, a tool, a slash command and a test.';
  static override examples = [
    '<%= config.bin %> plugins create weather',
    '<%= config.bin %> plugins create weather --dir ~/code/weather --no-link',
  ];
  static override args = {name: Args.string({required: true, description: 'Its name, and that of its command.'})};
  static override flags = {
    dir: Flags.string({summary: 'Where to put it; ./NAME by default.', helpValue: 'FOLDER'}),
    link: Flags.boolean({summary: 'Install its build tools, build it and link it.', default: true, allowNo: true}),
  };

  async run() {
    const {args, flags} = await this.parse(PluginsCreate);
    const name = shortPluginName(args.name);
    if (!/^[a-z][a-z0-9-]{0,39}$/.test(name) || /[/\\]/.test(args.name)) {
      throw new UsageError('invalid_name', `"${args.name}" cannot be a plugin's name.`, {
        suggestion: 'Use up to 40 letters, digits and dashes, starting with a letter. --dir chooses the folder.',
      });
    }
    if (this.config.findTopic(name)) throw new UsageError('name_taken', `Hermes already has a command "${name}".`);
    const store = await this.store();
    await store.checkName(`hermes-plugin-${name}`);
    const folder = resolve(expandHome(flags.dir ?? name));
    const files = scaffold(this.config.root, name, folder);
    this.log(`Created ${folder}.`);

    const linking = `\`hermes plugins link ${shellQuote(folder)}\``;
    try {
      if (flags.link) await withSpinner('Building', () => store.link(folder, {install: true}));
    } catch (error) {
      if (error instanceof InterruptedError) throw error;
      const message = `The plugin is in ${folder}, but not linked. ${errorMessage(error)}`;
      throw new HermesError('not_linked', message, {suggestion: `Try again with ${linking}.`, cause: error});
    }
    this.log(flags.link ? `Built and linked. Try \`hermes ${name} Ada\`.` : `Build and link it with ${linking}.`);
    return {name, folder, files, linked: flags.link};
  }
}
