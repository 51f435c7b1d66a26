import {isObject} from '../kit/objects.ts';
import type {Setting} from '../kit/settings.ts';
import {isBlank, type KeyPath, type Section, splitKey, valueAt} from './keys.ts';

/** `model: NAME` is short for `model: {default: NAME}`. Gives the key that a scalar at `path` stands for. */
export const shorthandKey = (path: KeyPath) => (path.length === 1 && path[0] === 'model' ? 'default' : undefined);

/** The keys under which the file has a value for a setting, the one that counts first. */
export function spellingsIn(data: Section, setting: Setting): string[] {
  return [setting.key, ...(setting.aliases ?? [])].filter((key) => {
    const value = valueAt(data, splitKey(key));
    return !isBlank(value) && !(isObject(value) && setting.key.startsWith(`${key}.`));
  });
}

export function findSetting(settings: readonly Setting[], key: string): Setting | undefined {
  return settings.find((setting) => setting.key === key) ?? settings.find(({aliases}) => aliases?.includes(key));
}

/** The start of `path` at which the file has a plain value or a list, although more names follow. */
export function findObstacle(data: Section, path: KeyPath): KeyPath | undefined {
  for (let depth = 1; depth < path.length; depth++) {
    const start = path.slice(0, depth);
    const value = valueAt(data, start);
    if (isBlank(value) || isObject(value)) continue;
    const fits = Array.isArray(value) ? /^\d+$/.test(path[depth] ?? '') : shorthandKey(start);
    if (!fits) return start;
  }
  return undefined;
}
