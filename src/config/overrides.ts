import {isObject} from '../kit/objects.ts';
import {UsageError} from '../protocol/errors.ts';
import {isBlank, isVariableName, type KeyPath, type Section, splitKey} from './keys.ts';
import {shorthandKey} from './spellings.ts';

/** Values for one run, by dotted key. A later one wins over an earlier one. */
export type Overrides = ReadonlyMap<string, unknown>;

/** Until the plugins have declared their settings, the values stay text, which is read as a variable's is. */
export function uncheckedOverrides(settings: Readonly<Record<string, unknown>> = {}): Overrides {
  const variable = Object.keys(settings).find(isVariableName);
  if (variable) {
    throw new UsageError('invalid_key', `--set takes the key of a setting, and ${variable} is a variable.`, {
      suggestion: `Put it in the environment: ${variable}=VALUE hermes …`,
    });
  }
  return new Map(Object.entries(settings).filter(([, value]) => value !== undefined));
}

function withValue(data: unknown, path: KeyPath, value: unknown, depth = 0): unknown {
  const name = path[depth];
  if (name === undefined) return value;
  if (Array.isArray(data) && /^\d+$/.test(name))
    return data.toSpliced(Number(name), 1, withValue(data[Number(name)], path, value, depth + 1));
  const shorthand = shorthandKey(path.slice(0, depth));
  const section: Section = isObject(data) ? data : shorthand && !isBlank(data) ? {[shorthand]: data} : {};
  return {...section, [name]: withValue(section[name], path, value, depth + 1)};
}

/** A copy of the config's content, with the values in place. */
export function withOverrides(data: Section, overrides: Overrides): Section {
  return [...overrides].reduce((all, [key, value]) => withValue(all, splitKey(key), value) as Section, data);
}

/** Whether the value at `key`, or the section that holds it, was given for this run. */
export const isOverridden = (overrides: Overrides, key: string) =>
  [...overrides.keys()].some((given) => `${key}.`.startsWith(`${given}.`) || given.startsWith(`${key}.`));
