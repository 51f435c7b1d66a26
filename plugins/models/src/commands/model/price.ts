import {Args, Flags} from '@oclif/core';
import {HermesCommand, UsageError} from 'hermes/kit';
import {formatUsd} from 'hermes/shared';
import {keyIn} from '../../catalog.ts';

const dollars = Flags.custom<number>({
  helpValue: 'USD',
  async parse(text) {
    if (/^\$?(\d+\.?\d*|\.\d+)$/.test(text.trim())) return Number(text.replace('$', ''));
    throw new UsageError('usage', `"${text}" is not an amount of dollars, such as 2.5.`);
  },
});

export default class ModelPrice extends HermesCommand {
  static override summary = 'Set what a model costs, in dollars for a million tokens.';
  static override examples = ['<%= config.bin %> model price custom/my-model --input 0.5 --output 2'];
  static override args = {model: Args.string({description: 'PROVIDER/MODEL or an alias.', required: true})};
  static override flags = {
    input: dollars({summary: 'For the prompt.', required: true}),
    output: dollars({summary: 'For the reply.', required: true}),
    'cache-read': dollars({summary: 'For cached parts of the prompt.'}),
    'cache-write': dollars({summary: 'For parts of the prompt that enter the cache.'}),
  };

  async run() {
    const {args, flags} = await this.parse(ModelPrice);
    const api = await this.host.api();
    const catalog = await api.service('model-catalog');
    // A fallback with an address of its own is called PROVIDER@HOST.
    const isAddressed = /^[^/@]+@[^/]+\/./.test(args.model);
    const {provider, model} = catalog.resolve(args.model, isAddressed ? undefined : catalog.sectionOwner());
    if (!provider && !isAddressed) throw new UsageError('usage', `Name the provider too: PROVIDER/${model}`);
    const name = provider ? `${provider}/${model}` : model;
    const {input, output, 'cache-read': cache_read, 'cache-write': cache_write} = flags;
    const price = Object.fromEntries(
      Object.entries({input, output, cache_read, cache_write}).filter(([, value]) => value !== undefined),
    );
    await api.profile.set(keyIn('model_prices', name), price);
    this.log(`${name} costs ${formatUsd(input)} in and ${formatUsd(output)} out for a million tokens.`);
    return {model: name, ...price};
  }
}
