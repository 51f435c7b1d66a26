import {existsSync, readdirSync, statSync} from 'node:fs';
import {join} from 'node:path';
import {agentDefaults} from '../config/agent-defaults.ts';
import {listEntries, undeclaredKeys} from '../config/inspect.ts';
import {joinKey, type Section, scalars} from '../config/keys.ts';
import type {FileProfile} from '../config/profile.ts';
import type {PluginInfo} from '../kit/plugins.ts';
import type {Setting} from '../kit/settings.ts';
import {normalName, SIGN_IN_PROVIDERS} from '../providers/vendors.ts';

/** Hermes Agent's notes to itself, which no user set. */
const BOOKKEEPING = /^(_config_version$|onboarding\.seen\.|known_plugin_toolsets\.)/;

/** Values that pass as text, and fail only once they are used. */
const MISSING = [
  {keys: /^terminal\.(backend|env_type)$/, values: ['modal', 'daytona', 'singularity'], what: 'back end'},
  {
    keys: /^tts\.provider$/,
    values: ['gemini', 'xai', 'mistral', 'minimax', 'kittentts', 'neutts', 'deepinfra'],
    what: 'speech provider',
  },
  {
    keys: /^(model|fallback_model|fallback_providers\.\d+|delegation|auxiliary\.\w+)\.provider$/,
    values: [...SIGN_IN_PROVIDERS],
    what: 'provider',
  },
];

export interface UnsupportedSetting {
  key: string;
  /** False when it has the value that Hermes Agent gives it by default. */
  changed: boolean;
  /** Set when Hermes has the setting, but refuses this value. Otherwise the key is ignored. */
  problem: string | null;
}

function missingValues(data: Section): {key: string; error: string}[] {
  return [...scalars(data)].flatMap(([path, value]) => {
    const [key, name] = [joinKey(path), normalName(String(value))];
    const missing = MISSING.find(({keys, values}) => keys.test(key) && values.includes(name));
    return missing ? {key, error: `${key} is ${name}, a ${missing.what} that Hermes does not have.`} : [];
  });
}

/** Values are left out, since those of unknown keys may be secrets. */
export function unsupportedSettings(profile: FileProfile, settings: readonly Setting[]): UnsupportedSetting[] {
  const defaults = agentDefaults();
  const isChanged = (key: string) => !defaults.isUntouched(profile.data, key);
  const ignored = undeclaredKeys(profile.data, settings).filter((key) => !BOOKKEEPING.test(key));
  const refused = [
    ...listEntries(profile, settings).filter(({description, error}) => description !== null && error),
    ...missingValues(profile.data).filter(({key}) => !ignored.includes(key)),
  ];
  return [
    ...refused.map(({key, error}) => ({key, changed: isChanged(key), problem: error})),
    ...ignored.map((key) => ({key, changed: isChanged(key), problem: null})),
  ];
}

export function unsupportedPlugins(home: string, plugins: readonly PluginInfo[]): {name: string; path: string}[] {
  const folder = join(home, 'hooks');
  const gatewayHooks = statSync(folder, {throwIfNoEntry: false})?.isDirectory() ? readdirSync(folder) : [];
  return [
    ...plugins.filter(({status}) => status === 'unsupported').map(({name, root}) => ({name, path: root})),
    ...gatewayHooks
      .map((name) => ({name, path: join(folder, name)}))
      .filter(({path}) => existsSync(join(path, 'HOOK.yaml'))),
  ];
}
