import {join} from 'node:path';
import {jsonCache} from '../../kit/json-file.ts';
import type {Profile} from '../../kit/profile.ts';
import type {ListedModel} from '../../kit/providers.ts';
import type {JsonObject} from '../json.ts';

/** What is kept about one address. */
export function cacheFor(kind: 'models' | 'prices', address: string, {home, ephemeral}: Profile) {
  return jsonCache<JsonObject>(join(home, 'cache', kind, `${encodeURIComponent(address)}.json`), {readOnly: ephemeral});
}

export function cachedList(address: string, profile: Profile): {fetchedAt: number; models: ListedModel[]} | undefined {
  const {fetchedAt, models} = cacheFor('models', address, profile).read();
  if (!Array.isArray(models)) return undefined;
  return {fetchedAt: Number(fetchedAt), models: models.filter((model) => typeof model?.name === 'string')};
}
