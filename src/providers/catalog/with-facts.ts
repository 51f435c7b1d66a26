import type {Profile} from '../../kit/profile.ts';
import {withGenerate} from '../../kit/providers.ts';
import type {Model, ModelChoice} from '../../protocol/model.ts';
import {cachedList, cacheFor} from './cache.ts';
import type {Facts} from './price-data.ts';
import {configuredPrice, costOf, type Tariff} from './prices.ts';

/** The data package takes as long to load as the rest of a run, so one model's part of it is kept in a file. */
async function factsOf({address, name}: Model, profile: Profile): Promise<Facts> {
  if (!address?.startsWith('https:')) return {validUntil: Number.POSITIVE_INFINITY};
  const cache = cacheFor('prices', address, profile);
  const known = cache.read()[name] as Facts | undefined;
  if (known && known.validUntil > Date.now()) return known;
  const facts = (await import('./price-data.ts')).lookUpFacts(address, name);
  cache.write({...cache.read(), [name]: facts});
  return facts;
}

/** Gives a model of any provider its window and its replies their cost, where those can be known. */
export async function withFacts(model: Model, choice: ModelChoice, profile: Profile): Promise<Model> {
  const {provider, name, address, price} = model;
  let facts = await factsOf(model, profile);
  const listed = address && !model.contextWindow ? cachedList(address, profile)?.models : undefined;
  const window = listed?.find((entry) => entry.name === name)?.contextWindow ?? facts.contextWindow;

  const generate: Model['generate'] = async (request, options) => {
    if (facts.validUntil <= Date.now()) facts = await factsOf(model, profile);
    const own = configuredPrice(provider, name, profile) ?? (typeof price === 'object' ? price : undefined);
    const tariffFor = (fast: boolean | undefined): Tariff | undefined =>
      own ? [own] : fast ? facts.fastTariff : facts.tariff;
    const expected = tariffFor(choice.fast);
    const isFree = expected?.every(({input, output}) => input + output === 0);
    const cost = isFree ? 'free' : expected || price === 'reported' ? 'priced' : 'unknown';
    const admit = () => options.admit?.({provider, model: name, cost});
    admit();

    const reply = await model.generate(request, {
      ...options,
      onBroken: (attempt) =>
        options.onBroken?.({...attempt, costUsd: attempt.costUsd ?? costOf(attempt.usage, expected)}),
      onEvent(event) {
        // The attempt that failed may have used up a budget.
        if (event.type === 'retry') admit();
        options.onEvent(event);
      },
    });
    reply.message.origin ??= {provider, model: name};
    const costUsd = reply.costUsd ?? costOf(reply.usage, tariffFor(reply.fast));
    return costUsd === undefined ? reply : {...reply, costUsd};
  };
  return withGenerate(model, generate, () => model.contextWindow ?? window);
}
