import {UsageError} from '../protocol/errors.ts';

export type KeyPath = readonly string[];
export type Section = Record<string, unknown>;

/** A key with no value and one with an empty string both count as not set. */
export const isBlank = (value: unknown) => value === undefined || value === null || value === '';

/** The config commands take a name in capitals for a variable of `.env`. */
export const isVariableName = (key: string) => /^[A-Z_][A-Z0-9_]*$/.test(key);

/** Splits a dotted key. `\.` is a dot within a name. */
export function splitKey(key: string): string[] {
  const path = key.split(/(?<!\\)\./).map((name) => name.replaceAll('\\.', '.'));
  if (path.some((name) => !name.trim() || name === '__proto__')) {
    throw new UsageError('invalid_key', `"${key}" is not a valid key.`, {
      suggestion: 'Join names with single dots, as in terminal.timeout. Write \\. for a dot within a name.',
    });
  }
  return path;
}

export const joinKey = (path: KeyPath) => path.map((name) => name.replaceAll('.', '\\.')).join('.');

export function valueAt(data: unknown, path: KeyPath): unknown {
  let value = data;
  for (const name of path) {
    if (typeof value !== 'object' || !value || !Object.prototype.propertyIsEnumerable.call(value, name)) return;
    value = (value as Section)[name];
  }
  return value;
}

/** Every scalar in a structure, with the way to it. */
export function* scalars(value: unknown, path: KeyPath = []): Generator<[KeyPath, unknown]> {
  if (typeof value !== 'object' || value === null) yield [path, value];
  else for (const [name, child] of Object.entries(value)) yield* scalars(child, [...path, name]);
}
