import {Args} from '@oclif/core';
import {editChain, findEntry, labelOf, readChain} from '../../chain.ts';
import {FallbackCommand} from '../../fallback-command.ts';

export default class FallbackAllow extends FallbackCommand {
  static override summary = 'Let a hosted fallback stand in for a model on this machine.';
  static override examples = ['<%= config.bin %> fallback allow 1 ollama/qwen3'];
  static override args = {
    fallback: Args.string({description: 'Its position in the list, or PROVIDER/MODEL.', required: true}),
    local: Args.string({description: 'The model on this machine as PROVIDER/MODEL, or its provider.', required: true}),
  };

  async run() {
    const {args} = await this.parse(FallbackAllow);
    const profile = this.host.profile();
    const chain = readChain(profile);
    const index = findEntry(chain, args.fallback);
    const entry = chain[index] as (typeof chain)[number];
    const also_for = [...new Set([...(entry.also_for ?? []), args.local])];
    const widened = (item: unknown) => ({...(typeof item === 'string' ? entry : (item as object)), also_for});
    await editChain(profile, (items) => items.with(index, widened(items[index])));
    this.note(`When ${args.local} fails, its conversation now goes to ${labelOf(entry)}.`);
    return this.showChain();
  }
}
