import {existsSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {writeFileAtomic} from '../../kit/files.ts';
import {isObject} from '../../kit/objects.ts';
import type {Profile} from '../../kit/profile.ts';
import type {ListedModel} from '../../kit/providers.ts';
import type {JsonObject} from '../json.ts';

/** What is kept about one address. A missing, damaged or unwritable file costs only time. */
export function cacheFor(kind: 'models' | 'prices', address: string, {home, ephemeral}: Profile) {
  const path = join(home, 'cache', kind, `${encodeURIComponent(address)}.json`);
  return {
    read(): JsonObject {
      try {
        const content = existsSync(path) && JSON.parse(readFileSync(path, 'utf8'));
        return isObject(content) ? content : {};
      } catch {
        return {};
      }
    },
    write(content: JsonObject): void {
      if (ephemeral) return;
      try {
        writeFileAtomic(path, JSON.stringify(content));
      } catch {}
    },
  };
}

export function cachedList(address: string, profile: Profile): {fetchedAt: number; models: ListedModel[]} | undefined {
  const {fetchedAt, models} = cacheFor('models', address, profile).read();
  if (!Array.isArray(models)) return undefined;
  return {fetchedAt: Number(fetchedAt), models: models.filter((model) => typeof model?.name === 'string')};
}
