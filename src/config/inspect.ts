import {isObject} from '../kit/objects.ts';
import type {SettingSource} from '../kit/profile.ts';
import type {Setting} from '../kit/settings.ts';
import {errorMessage, HermesError} from '../protocol/errors.ts';
import {nearestKey, owningSetting, settingsBelow} from './catalogue.ts';
import {referencedVariables} from './expand.ts';
import {isBlank, isVariableName, joinKey, type KeyPath, scalars, splitKey, valueAt} from './keys.ts';
import {MASK, mask} from './mask.ts';
import {isOverridden} from './overrides.ts';
import type {FileProfile} from './profile.ts';
import {findSetting, spellingsIn} from './spellings.ts';
import {projectMaySet} from './variables.ts';

export interface Entry {
  key: string;
  value: unknown;
  source: SettingSource;
}

export interface ShownEntry extends Entry {
  /** Null for a key that nothing declares. */
  description: string | null;
  /** The variables that override the key or fill in its `${VAR}`. */
  variables: {name: string; source: SettingSource | null}[];
  /** Why the value cannot be used. */
  error: string | null;
}

const sourceOf = (profile: FileProfile, key: string): SettingSource =>
  isOverridden(profile.overrides, key) ? '--set' : 'config.yaml';

/** A section as it is in effect: the file's entries, with overrides and defaults. */
function readSection(profile: FileProfile, key: string, declared: readonly Setting[]): Entry {
  const written = profile.read(key);
  const section = isObject(written) ? written : {};
  for (const setting of declared) {
    const [name = '', ...deeper] = splitKey(setting.key.slice(key.length + 1));
    if (deeper.length === 0) section[name] = profile.get(setting);
    else section[name] = readSection(profile, `${key}.${name}`, settingsBelow(declared, `${key}.${name}`)).value;
  }
  return {key, value: section, source: isObject(written) ? 'config.yaml' : 'default'};
}

function findEntry(profile: FileProfile, settings: readonly Setting[], key: string): Entry | undefined {
  if (isVariableName(key)) {
    const variable = profile.lookUpEnv(key);
    return variable && {key, ...variable};
  }
  const setting = findSetting(settings, key);
  const below = settingsBelow(settings, key);
  const meansSection = below.length > 0 && (!setting || isObject(valueAt(profile.data, splitKey(key))));
  if (meansSection && setting?.key !== key) return readSection(profile, key, below);
  if (setting) return {key: setting.key, ...profile.resolve(setting)};
  return {key, value: profile.read(key), source: sourceOf(profile, key)};
}

/** The value in effect of a key, a section or a variable. */
export async function getEntry(
  profile: FileProfile,
  settings: readonly Setting[],
  key: string,
  {reveal}: {reveal: boolean},
): Promise<Entry> {
  const entry = findEntry(profile, settings, key);
  if (!entry || isBlank(entry.value)) {
    const near = findSetting(settings, key) || isVariableName(key) ? undefined : await nearestKey(settings, key);
    throw new HermesError('not_set', `${key} is not set.`, {
      suggestion: near ? `Did you mean ${near}?` : '`hermes config show` lists what is.',
    });
  }
  const value = reveal ? structuredClone(entry.value) : mask(entry.value, splitKey(entry.key), profile.secrets([]));
  return {...entry, value};
}

/** The file's keys that no setting declares. A list of plain values counts as one key. */
export function undeclaredKeys(data: unknown, settings: readonly Setting[], path: KeyPath = []): string[] {
  const key = joinKey(path);
  const hasParts = isObject(data) || (Array.isArray(data) && data.some(isObject));
  const owner = owningSetting(settings, key);
  if (isBlank(data) || (owner && !(hasParts && owner.key.startsWith(`${key}.`)))) return [];
  if (!hasParts) return [key];
  return Object.entries(data as object)
    .filter(([name]) => name.trim() && name !== '__proto__')
    .flatMap(([name, child]) => undeclaredKeys(child, settings, [...path, name]));
}

/** Every declared setting, then the file's other keys. A wrong value is reported in its entry. */
export function listEntries(profile: FileProfile, settings: readonly Setting[]): ShownEntry[] {
  const secrets = profile.secrets([]);
  const describe = (key: string, setting?: Setting): ShownEntry => {
    const path = splitKey(key);
    const written = valueAt(profile.data, splitKey((setting && spellingsIn(profile.data, setting)[0]) ?? key));
    const override = setting?.env && !isOverridden(profile.overrides, key) && profile.lookUpEnv(setting.env);
    const names = override
      ? [setting.env ?? '']
      : [...scalars(written)].flatMap(([, value]) => referencedVariables(String(value)));
    const variables = [...new Set(names)].map((name) => ({name, source: profile.lookUpEnv(name)?.source ?? null}));
    const description = setting?.description ?? null;
    try {
      const {value, source} = setting
        ? profile.resolve(setting)
        : {value: profile.read(key), source: sourceOf(profile, key)};
      return {key, value: mask(value ?? null, path, secrets), source, variables, description, error: null};
    } catch (error) {
      const {value, source} = override || ({value: written ?? null, source: 'config.yaml'} as const);
      return {key, value: mask(value, path, secrets), source, variables, description, error: errorMessage(error)};
    }
  };
  return [
    ...settings.map((setting) => describe(setting.key, setting)),
    ...undeclaredKeys(profile.data, settings).map((key) => describe(key)),
  ];
}

/** The variables of the home's `.env`. Any of them may be a secret, so only addresses and options are shown. */
export function listVariables(profile: FileProfile): Entry[] {
  const secrets = profile.secrets([]);
  return [...profile.variables.home]
    .filter(([, value]) => value)
    .map(([key, value]) => ({
      key,
      value: projectMaySet(key) ? MASK : mask(value, [key], secrets),
      source: 'home .env',
    }));
}
