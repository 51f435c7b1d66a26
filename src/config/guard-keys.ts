import {isDeepStrictEqual} from 'node:util';
import {closest} from '../kit/closest.ts';
import {isObject} from '../kit/objects.ts';
import type {Setting} from '../kit/settings.ts';
import {isAgentKey} from './agent-keys.ts';
import {isBlank, joinKey, type KeyPath, type Section, valueAt} from './keys.ts';

/**
 * The keys that restrict or protect, each with the names that people and other programs give it. A slip in any other
 * key costs a preference; a slip in one of these leaves the user unprotected without knowing it.
 */
const GUARD_KEYS: Record<string, string[]> = {
  permissions: ['permission_mode', 'agent.permissions', 'approvals.permissions', 'read_only'],
  'approvals.deny': ['approvals.denied', 'approvals.denylist', 'approvals.block', 'command_denylist'],
  'approvals.ask': ['approvals.always_ask'],
  'terminal.backend': ['backend', 'sandbox', 'terminal.sandbox'],
  toolsets: ['agent.toolsets'],
  'platform_toolsets.cli': [],
  'agent.disabled_toolsets': ['agent.disabled_tools', 'tools.disabled_tools'],
  'tools.disabled': ['disabled_tools'],
  'plugins.disabled': [],
  'skills.disabled': [],
  hooks: ['pre_tool_call'],
  'agent.max_turns': [],
  'memory.memory_enabled': [],
  ...Object.fromEntries(
    ['run', 'day', 'month'].flatMap((span) => ['usd', 'tokens'].map((unit) => [`budget.${span}_${unit}`, []])),
  ),
};

/** These last names mean one thing only, so they also give away a key that is in the wrong section, or in none. */
const UNMISTAKABLE = /^(deny|disabled_toolsets|(run|day|month)_(usd|tokens))$/;
const MAX_DEPTH = 3;

const bare = (name: string) => name.toLowerCase().replace(/[\s_-]/g, '');

/** Each way to write a guard, as the names on its path. */
const SPELLINGS = Object.entries(GUARD_KEYS).flatMap(([key, others]) =>
  [key, ...others].map((spelling) => ({key, names: spelling.split('.').map(bare)})),
);
type Spelling = (typeof SPELLINGS)[number];

/** What gives away a guard in the wrong place: its last name if that is unmistakable, and else its whole key. */
const KEYS_BY_ENDING = new Map(
  Object.keys(GUARD_KEYS).flatMap((key): [string, string][] => {
    const [, name] = key.split('.');
    return name === undefined ? [] : [[UNMISTAKABLE.test(name) ? name : key, key]];
  }),
);

function isSlipFor(typed: string, name: string): boolean {
  // Two changes turn one short word into another, as `tools` into `hooks`.
  if (typed[0] !== name[0] && (name.length <= 6 || typed.at(-1) !== name.at(-1))) return false;
  return typed === name || closest(typed, [name]) !== undefined;
}

/** The spellings that are still possible when the name at `depth` is written like this. */
function narrow(spellings: readonly Spelling[], written: string, depth: number): Spelling[] {
  if (spellings.length === 0) return [];
  const typed = bare(written);
  const meant = [...new Set(spellings.map(({names}) => names[depth]))].filter((name) => name && isSlipFor(typed, name));
  return spellings.filter(({names}) => meant.includes(names[depth]));
}

/** `written` has no dots left in its names, and `spellings` are those that it has narrowed the choice to. */
const guardAmong = (spellings: readonly Spelling[], written: KeyPath) =>
  spellings.find(({names}) => names.length === written.length)?.key ??
  KEYS_BY_ENDING.get(written.at(-1) ?? '') ??
  KEYS_BY_ENDING.get(written.slice(-2).join('.'));

/** The guard that an undeclared key was meant to be: misspelt, written with dots, or indented wrongly. */
export function guardMeantBy(keyPath: KeyPath): string | undefined {
  const written = keyPath.join('.').split('.');
  return guardAmong(written.reduce(narrow, SPELLINGS), written);
}

/** A sentence for each key of `config.yaml` that was meant as a guard, and that nothing reads. */
export function misspeltGuards(data: Section, settings: readonly Setting[]): string[] {
  const declared = new Set(settings.flatMap(({key, aliases = []}) => [key, ...aliases]));
  const sections = new Set([...declared].flatMap((key) => (key.includes('.') ? key.split('.', 1) : [])));
  // Hermes Agent writes hundreds of keys, so each name is compared only with the spellings that its section leaves.
  const visit = (value: unknown, path: KeyPath, spellings: readonly Spelling[]): string[] => {
    const key = joinKey(path);
    // The key of a plugin that is switched off is not declared, and is no slip.
    const isKnown = sections.has(key) || declared.has(key) || Object.hasOwn(GUARD_KEYS, key);
    const isEmpty = isBlank(value) || (Array.isArray(value) && value.length === 0);
    if (isEmpty || (isKnown && !sections.has(key))) return [];
    const hasDots = path.some((name) => name.includes('.'));
    const meant = !isKnown && (hasDots ? guardMeantBy(path) : guardAmong(spellings, path));
    // A value that the guard has too, as through a YAML anchor, is in force.
    if (meant && !isDeepStrictEqual(value, valueAt(data, meant.split('.'))) && !isAgentKey(path))
      return [`${path.join('.')} is not a setting, so it protects nothing. Did you mean ${spelledOut(meant, path)}?`];
    if (!isObject(value) || path.length === MAX_DEPTH) return [];
    return Object.entries(value).flatMap(([name, child]) =>
      visit(child, [...path, name], narrow(spellings, name, path.length)),
    );
  };
  return visit(data, [], SPELLINGS);
}

function spelledOut(meant: string, written: KeyPath): string {
  const [section, name] = meant.split('.');
  return written.join('.') === meant ? `"${name}:" on a line of its own below "${section}:"` : meant;
}
