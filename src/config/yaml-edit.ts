import {isDeepStrictEqual} from 'node:util';
import {type Document, isMap, isNode} from 'yaml';
import {isObject} from '../kit/objects.ts';
import {lineEnding} from '../kit/text.ts';
import {UsageError} from '../protocol/errors.ts';
import {type ConfigFile, parseConfig} from './config-file.ts';
import {isBlank, joinKey, type KeyPath, type Section, valueAt} from './keys.ts';
import {findObstacle, shorthandKey} from './spellings.ts';
import {RENDERING, spliceYaml} from './yaml-splice.ts';

/** A copy of `data` with `value` at `path`, or without that key when `value` is undefined. */
function withValue(data: unknown, path: KeyPath, value: unknown, depth = 0): unknown {
  const name = path[depth];
  if (name === undefined) return value;
  const child = withValue(valueAt(data, [name]), path, value, depth + 1);
  if (Array.isArray(data)) {
    if (Number(name) <= data.length) return data.toSpliced(Number(name), 1, ...(child === undefined ? [] : [child]));
    throw new UsageError('invalid_key', `The list ${joinKey(path.slice(0, depth))} has no item ${name}.`, {
      suggestion: `Items count from 0; use ${data.length} to add one.`,
    });
  }
  if (isBlank(data) && name === '0' && depth > 0) return [child];
  const shorthand = !isBlank(data) && shorthandKey(path.slice(0, depth));
  const section: Section = isObject(data) ? {...data} : shorthand ? {[shorthand]: data} : {};
  if (child === undefined) delete section[name];
  else section[name] = child;
  return section;
}

/** Removing the last key of a section leaves a bare `section:`, which means the same as an empty one. */
function normalised(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([name, child]) => [name, normalised(child)]);
  const present = entries.filter(([, child]) => child !== null);
  return present.length > 0 ? Object.fromEntries(present) : null;
}

/** Rewrites the whole top-level section. Comments elsewhere survive, but not every space. */
function reformat(text: string, {document}: ConfigFile, name: string, wanted: unknown): string {
  const copy: Document = document.clone();
  const value = valueAt(wanted, [name]);
  if (!isMap(copy.contents)) copy.contents = copy.createNode({});
  if (value === undefined) copy.delete(name);
  else copy.set(name, copy.createNode(value));
  return copy.toString(RENDERING).replace(/\r?\n/g, lineEnding(text));
}

/** Changes one key in the text of `config.yaml`. No result is returned before it has been read back. */
export function editConfig(text: string, file: string, key: KeyPath, change: (current: unknown) => unknown): string {
  const config = parseConfig(text, file);
  const current = valueAt(config.data, key);
  const changed = change(structuredClone(current));
  const value = changed === undefined ? undefined : JSON.parse(JSON.stringify(changed));
  if (isDeepStrictEqual(current, value)) return text;

  const shorthand = isObject(current) && typeof value === 'string' && shorthandKey(key);
  const path = shorthand ? [...key, shorthand] : key;
  const obstacle = findObstacle(config.data, path);
  if (obstacle) {
    const name = joinKey(obstacle);
    throw new UsageError('invalid_key', `Cannot set ${joinKey(path)}, because ${name} is not a section.`, {
      suggestion: `Remove its value first with \`hermes config unset ${name}\`.`,
    });
  }

  const wanted = withValue(config.data, path, value);
  // An anchor is there to share its value, so its aliases may change along with it.
  const isShared = path.some((_, index) => {
    const node = config.document.getIn(path.slice(0, index + 1), true);
    return isNode(node) && node.anchor;
  });
  const compared = (data: unknown) => normalised(isShared ? (valueAt(data, path) ?? null) : data);
  const attempts = [
    () => spliceYaml(text, config.document, path, wanted, value === undefined),
    // A key that is inherited through `<<`, or written twice, can be overridden but not removed.
    () => spliceYaml(text, config.document, path, withValue(config.data, path, value ?? null), false),
    () => reformat(text, config, path[0] ?? '', wanted),
  ];
  for (const attempt of attempts) {
    try {
      const edited = attempt();
      if (isDeepStrictEqual(compared(parseConfig(edited, file).data), compared(wanted))) return edited;
    } catch {
      // The next attempt is less sparing.
    }
  }
  throw new UsageError('uneditable_config', `Cannot change ${joinKey(path)} without changing other keys of ${file}.`, {
    suggestion: 'Change it by hand with `hermes config edit`.',
  });
}
