import {statSync} from 'node:fs';
import {inert, readTextIfExists, UsageError} from 'hermes/kit';
import {errorMessage, formatBytes, isObject, oneLine} from 'hermes/shared';
import {CORE_SCHEMA, load, mergeTag} from 'js-yaml';
import {DEFAULT_SKIN, type Skin, SPINNER_FRAMES} from './default-skin.ts';
import {parseStyle} from './style.ts';

const MAX_BYTES = 100_000;
/** Hermes Agent's skins colour parts that this chat does not have. */
const IGNORED_KEYS = ['colors.voice_status_bg', 'colors.selection_bg'];

/** Returns the value to use, or throws what is wrong with it. */
type Check = (value: unknown, key: string) => unknown;

function text(value: unknown, key: string): string {
  if (value === null) throw new Error(`${key} is empty. Put its value in quotes, since # starts a comment`);
  if (typeof value === 'object') throw new Error(`${key} must be text. Put it in quotes`);
  return inert(String(value)).replaceAll('\t', ' ');
}

const line = (value: unknown, key: string) => text(value, key).replaceAll('\n', ' ').trim();

function color(value: unknown, key: string): string {
  const style = line(value, key);
  if (parseStyle(style)) return style;
  throw new Error(`${key} is "${oneLine(style, 40)}", which is not a colour such as "#FF00FF" or bright_blue`);
}

function list(value: unknown, key: string, check: Check): unknown[] | undefined {
  if (!Array.isArray(value)) throw new Error(`${key} must be a list`);
  return value.length > 0 ? value.map((item, index) => check(item, `${key}[${index}]`)) : undefined;
}

function wingPair(value: unknown, key: string) {
  if (!Array.isArray(value) || value.length !== 2) throw new Error(`${key} must be a pair, such as ["<", ">"]`);
  return list(value, key, line);
}

function spinnerValue(value: unknown, key: string) {
  if (key !== 'spinner.style') return list(value, key, key === 'spinner.wings' ? wingPair : line);
  const style = line(value, key).toLowerCase();
  if (Object.hasOwn(SPINNER_FRAMES, style)) return style;
  throw new Error(`${key} must be one of ${Object.keys(SPINNER_FRAMES).join(', ')}`);
}

function inherit(data: unknown, unknownKeys: string[]): Skin {
  function merge(base: object, value: unknown, section: string, check: Check) {
    if (value !== null && !isObject(value)) throw new Error(`${section || 'The file'} must hold "key: value" lines`);
    const merged: Record<string, unknown> = {...base};
    for (const [written, entry] of Object.entries(value ?? {})) {
      const name = section === 'tool_emojis' ? written : written.toLowerCase();
      const key = section ? `${section}.${name}` : name;
      if (section === 'tool_emojis' || Object.hasOwn(base, name)) merged[name] = check(entry, key) ?? merged[name];
      else if (!IGNORED_KEYS.includes(key)) unknownKeys.push(key);
    }
    return merged;
  }
  const sections: Record<string, Check> = {colors: color, spinner: spinnerValue, branding: line, tool_emojis: line};
  return merge({...DEFAULT_SKIN, description: ''}, data, '', (value, key) => {
    const check = sections[key];
    if (check) return merge(DEFAULT_SKIN[key as 'colors'], value, key, check);
    if (key.startsWith('banner_')) return text(value ?? '', key);
    return line(key === 'tool_prefix' ? value : (value ?? ''), key);
  }) as Skin;
}

function readYaml(path: string): unknown {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error('It is not a file');
  if (stats.size > MAX_BYTES) throw new Error(`It is larger than ${formatBytes(MAX_BYTES)}`);
  // Text pasted from a web page is indented with no-break spaces.
  const pasted = (readTextIfExists(path) ?? '').replaceAll('\u00a0', ' ');
  const source = pasted.replace(/^(\s*)```\w*(.*\n)```\s*$/s, '$1$2');
  if (!source.replace(/^\s*#.*/gm, '').trim()) return null;
  // `json` lets the last of two equal keys win, as in the YAML reader that Hermes Agent's skins were written for.
  return load(source, {schema: CORE_SCHEMA.withTags(mergeTag), json: true});
}

/** Reads a skin and fills its gaps from the default. A bad one throws an error that names the file and the key. */
export function readSkinFile(name: string, path: string): {skin: Skin; warnings: string[]} {
  const unknownKeys: string[] = [];
  try {
    const skin = {...inherit(readYaml(path), unknownKeys), name};
    const unknown = oneLine(unknownKeys.join(', '), 200);
    return {skin, warnings: unknown ? [inert(`${path}: Unknown keys are ignored: ${unknown}.`)] : []};
  } catch (cause) {
    throw new UsageError('invalid_skin', inert(`${path}: ${errorMessage(cause).split('\n')[0]}.`), {cause});
  }
}
