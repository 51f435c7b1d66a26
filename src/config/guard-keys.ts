import {isDeepStrictEqual} from 'node:util';
import {closest} from '../kit/closest.ts';
import type {Setting} from '../kit/settings.ts';
import {isAgentKey} from './agent-keys.ts';
import {isBlank, isSection, joinKey, type KeyPath, type Section, valueAt} from './keys.ts';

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

function isSlipFor(written: string, meant: string): boolean {
  const [typed, name] = [bare(written), bare(meant)];
  // Two changes turn one short word into another, as `tools` into `hooks`.
  return typed === name || ((typed[0] === name[0] || name.length > 6) && closest(typed, [name]) !== undefined);
}

const isPathSlipFor = (written: KeyPath, meant: KeyPath) =>
  written.length === meant.length && written.every((name, index) => isSlipFor(name, meant[index] ?? ''));

const SPELLINGS = Object.entries(GUARD_KEYS).map(([key, others]) => ({
  key,
  path: key.split('.'),
  others: others.map((other) => other.split('.')),
}));

/** The guard that an undeclared key was meant to be: misspelt, written with dots, or indented wrongly. */
export function guardMeantBy(keyPath: KeyPath): string | undefined {
  const written = keyPath.flatMap((name) => name.split('.'));
  return SPELLINGS.find(({path, others}) => {
    const last = path.at(-1) ?? '';
    if ([path, ...others].some((spelling) => isPathSlipFor(written, spelling))) return true;
    if (path.length > 1 && written.length > path.length) return isDeepStrictEqual(written.slice(-path.length), path);
    return UNMISTAKABLE.test(last) && written.at(-1) === last;
  })?.key;
}

/** A sentence for each key of `config.yaml` that was meant as a guard, and that nothing reads. */
export function misspeltGuards(data: Section, settings: readonly Setting[]): string[] {
  const declared = new Set(settings.flatMap(({key, aliases = []}) => [key, ...aliases]));
  const sections = new Set([...declared].flatMap((key) => (key.includes('.') ? key.split('.', 1) : [])));
  const visit = (value: unknown, path: KeyPath): string[] => {
    const key = joinKey(path);
    // The key of a plugin that is switched off is not declared, and is no slip.
    const isKnown = sections.has(key) || declared.has(key) || Object.hasOwn(GUARD_KEYS, key);
    const isEmpty = isBlank(value) || isDeepStrictEqual(value, []);
    if (isEmpty || (isKnown && !sections.has(key))) return [];
    const meant = isKnown ? undefined : guardMeantBy(path);
    // A value that the guard has too, as through a YAML anchor, is in force.
    if (meant && !isDeepStrictEqual(value, valueAt(data, meant.split('.'))) && !isAgentKey(path))
      return [`${path.join('.')} is not a setting, so it protects nothing. Did you mean ${spelledOut(meant, path)}?`];
    if (!isSection(value) || path.length === MAX_DEPTH) return [];
    return Object.entries(value).flatMap(([name, child]) => visit(child, [...path, name]));
  };
  return visit(data, []);
}

function spelledOut(meant: string, written: KeyPath): string {
  const [section, name] = meant.split('.');
  return written.join('.') === meant ? `"${name}:" on a line of its own below "${section}:"` : meant;
}
