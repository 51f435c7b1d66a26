import {Args} from '@oclif/core';
import {ask, formatTable, HermesCommand, inert, UsageError} from 'hermes/kit';
import {canAsk} from 'hermes/shared';
import {type ChainEntry, findEntry, identityOf, labelOf, readChain} from './chain.ts';
import {Cooldowns, describeCooldown} from './cooldowns.ts';

export const entryArg = Args.string({description: 'Its position in the list, or PROVIDER/MODEL.'});

export abstract class FallbackCommand extends HermesCommand {
  /** The index of the entry that was named, else of the one that the user picks. */
  protected async choose(
    chain: readonly ChainEntry[],
    reference: string | undefined,
    message: string,
  ): Promise<number> {
    if (reference !== undefined) return findEntry(chain, reference);
    if (chain.length === 0 || !canAsk()) {
      throw new UsageError('usage', chain.length === 0 ? 'There are no fallbacks.' : 'No fallback is named.', {
        suggestion: '`hermes fallback list` shows them.',
      });
    }
    const choices = chain.map((entry, value) => ({value, name: inert(`${value + 1}. ${labelOf(entry)}`)}));
    return ask((prompts, streams) => prompts.select({message, choices}, streams));
  }

  /** Prints the list as it is now. Addresses and keys stay out of it, since they may hold secrets. */
  protected async showChain() {
    const profile = this.host.profile();
    const cooldowns = new Cooldowns(profile).read();
    const chain = readChain(profile);
    const cooling = [...cooldowns].filter(([, {until}]) => until > Date.now());
    const rows = chain.map((entry, index) => [index + 1, labelOf(entry), entry.key_env, entry.also_for?.join(', ')]);
    if (chain.length === 0) this.log('There are no fallbacks. Add one with: hermes fallback add PROVIDER/MODEL');
    else this.log(await formatTable(['#', 'Model', 'Key', 'Also for'], rows));
    for (const [identity, cooldown] of cooling) this.log(`${identity} is ${describeCooldown(cooldown)}.`);
    return {
      fallbacks: chain.map((entry, index) => ({
        position: index + 1,
        name: labelOf(entry),
        provider: entry.provider,
        model: entry.model,
        key_env: entry.key_env ?? null,
        also_for: entry.also_for ?? [],
        cooling_down: cooling.some(([identity]) => identity === identityOf(entry)),
      })),
      cooldowns: cooling.map(([name, {until, code}]) => ({name, code, until: new Date(until).toISOString()})),
    };
  }
}
