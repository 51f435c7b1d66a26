import type {Profile} from '../../kit/profile.ts';
import type {Usage} from '../../protocol/messages.ts';
import type {Price} from '../../protocol/model.ts';
import {mappingAt, wrongShape} from '../entries.ts';
import {modelSettings} from '../settings.ts';
import {isOllamaCloudName} from '../vendors.ts';

/** Prices by the size of the prompt, ascending. Each holds for prompts of more than `above` tokens. */
export type Tariff = readonly (Price & {above?: number})[];

export function costOf(usage: Usage, tariff: Tariff | undefined): number | undefined {
  const price = tariff?.findLast(({above = -1}) => usage.inputTokens > above);
  if (!price) return undefined;
  const {input, output, cacheRead = input, cacheWrite = input} = price;
  const uncached = Math.max(0, usage.inputTokens - usage.cacheReadTokens - usage.cacheWriteTokens);
  const cached = usage.cacheReadTokens * cacheRead + usage.cacheWriteTokens * cacheWrite;
  return (uncached * input + cached + usage.outputTokens * output) / 1e6;
}

export function localPrice(isLocal: boolean | undefined, model: string): Price | undefined {
  return isLocal && !isOllamaCloudName(model) ? {input: 0, output: 0} : undefined;
}

/** The user's own price, under `PROVIDER/MODEL`. */
export function configuredPrice(provider: string, model: string, profile: Profile): Price | undefined {
  const {key} = modelSettings.prices;
  const prices = mappingAt(profile.get(modelSettings.prices), key);
  const wanted = [provider, provider.replace(/^custom:|@.*/g, '')].map((owner) => `${owner}/${model}`.toLowerCase());
  const name = Object.keys(prices).find((written) => wanted.includes(written.toLowerCase()));
  if (!name) return undefined;
  const fields = mappingAt(prices[name], `${key}.${name}`);
  const amount = (field: string, otherwise?: number) => {
    const written = fields[field] ?? otherwise;
    const value = typeof written === 'string' && written.trim() ? Number(written.replace(/^\$(?=.)/, '')) : written;
    if (typeof value === 'number' && value >= 0 && Number.isFinite(value)) return value;
    throw wrongShape(`${key}.${name}.${field}`, 'a number of dollars for a million tokens, such as 2.5');
  };
  const input = amount('input');
  return {
    input,
    output: amount('output'),
    cacheRead: amount('cache_read', input),
    cacheWrite: amount('cache_write', input),
  };
}
