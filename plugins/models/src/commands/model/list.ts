import {Args, Flags} from '@oclif/core';
import {formatTable, HermesCommand} from 'hermes/kit';
import {formatUsd, groupDigits} from 'hermes/shared';
import {formatAliases, listAliases} from '../../aliases.ts';
import {savedModel} from '../../catalog.ts';

export default class ModelList extends HermesCommand {
  static override summary = 'List the models of the providers that are set up, with their windows and prices.';
  static override examples = ['<%= config.bin %> model list', '<%= config.bin %> model list openrouter --refresh'];
  static override args = {provider: Args.string({description: 'Only this provider.'})};
  static override flags = {
    refresh: Flags.boolean({summary: 'Ask the providers even if their lists are fresh.', exclusive: ['offline']}),
    offline: Flags.boolean({summary: 'Use only the cached lists.'}),
  };

  async run() {
    const {args, flags} = await this.parse(ModelList);
    const api = await this.host.api();
    const catalog = await api.service('model-catalog');
    const groups = await catalog.list({provider: args.provider, refresh: flags.refresh, offline: flags.offline});
    const current = `${catalog.sectionOwner()}/${savedModel(api)}`;
    const providers = groups.map(({provider, label, source, problem, models}) => ({
      provider,
      label,
      source,
      problem: problem ?? null,
      models: models.map(({name, contextWindow, price, isRecommended}) => ({
        name,
        current: `${provider}/${name}` === current,
        recommended: isRecommended,
        context_window: contextWindow ?? null,
        input_usd_per_million: price?.input ?? null,
        output_usd_per_million: price?.output ?? null,
      })),
    }));

    const dollars = (amount: number | null) => (amount === null ? 'unknown' : formatUsd(amount));
    for (const {provider, label, source, problem, models} of providers) {
      if (problem) this.note(`Warning: ${problem}`);
      const rows = models.map((model) => [
        `${provider}/${model.name}`,
        model.context_window === null ? 'unknown' : groupDigits(model.context_window),
        dollars(model.input_usd_per_million),
        dollars(model.output_usd_per_million),
        [model.current && 'current', model.recommended && 'recommended'].filter(Boolean).join(', '),
      ]);
      const table =
        rows.length > 0 ? await formatTable(['Model', 'Context', 'In/1M', 'Out/1M', ''], rows) : 'No models.';
      this.log(`${label}${source === 'cache' ? ' (cached)' : ''}\n${table}\n`);
    }
    if (providers.length === 0) this.log('No provider is set up. Run: hermes setup');
    const aliases = listAliases(catalog);
    if (aliases.length > 0 && !args.provider) this.log(await formatAliases(aliases));
    return {providers, aliases};
  }
}
