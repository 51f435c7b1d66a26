import {Args, Flags} from '@oclif/core';
import {HermesCommand, type Profile, UsageError} from 'hermes/kit';
import {formatAliases, listAliases} from '../../aliases.ts';
import {asMapping, keyIn} from '../../catalog.ts';

export default class ModelAlias extends HermesCommand {
  static override summary = 'List, set or remove short names for models.';
  static override examples = [
    '<%= config.bin %> model alias sonnet anthropic/claude-sonnet-5-5',
    '<%= config.bin %> model alias sonnet --remove',
  ];
  static override args = {
    name: Args.string({description: 'The short name.'}),
    model: Args.string({description: 'What it stands for, as PROVIDER/MODEL.'}),
  };
  static override flags = {remove: Flags.boolean({summary: 'Remove the alias.'})};

  async run() {
    const {args, flags} = await this.parse(ModelAlias);
    const api = await this.host.api();
    const catalog = await api.service('model-catalog');
    const name = args.name?.toLowerCase();
    if (flags.remove && (!name || args.model)) throw new UsageError('usage', '--remove takes the name of one alias.');
    if (name && args.model) {
      if (!/^[\p{L}\d][\p{L}\d._-]{0,63}$/u.test(name))
        throw new UsageError('usage', 'An alias is up to 64 letters, digits, dots, dashes and underscores.');
      const {provider, model} = catalog.resolve(args.model, catalog.sectionOwner());
      await forget(api.profile, name);
      await api.profile.set(keyIn('model_aliases', name), {provider, model});
    } else if (name && !catalog.aliases().some(({alias}) => alias === name)) {
      throw new UsageError('unknown_alias', `There is no alias "${name}".`, {
        suggestion: '`hermes model alias` lists them.',
      });
    } else if (name && flags.remove) await forget(api.profile, name);

    const aliases = listAliases(catalog).filter(({alias}) => !name || flags.remove || alias === name);
    this.log(aliases.length > 0 ? await formatAliases(aliases) : 'There are no aliases.');
    return {aliases};
  }
}

/** An alias may be written in either section, in any letter case. */
async function forget(profile: Profile, name: string): Promise<void> {
  for (const section of ['model_aliases', 'model.aliases']) {
    const keys = Object.keys(asMapping(profile.read(section))).filter((key) => key.toLowerCase() === name);
    for (const key of keys) await profile.unset(keyIn(section, key));
  }
}
