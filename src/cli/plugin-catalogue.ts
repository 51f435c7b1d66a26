import {existsSync, readdirSync} from 'node:fs';
import {join} from 'node:path';
import type {Config, Interfaces} from '@oclif/core';
import {type InspectedPlugin, type PluginInfo, shortPluginName} from '../kit/plugins.ts';
import type {Profile} from '../kit/profile.ts';
import type {PluginSource, ProfileRuntime} from '../runtime/runtime.ts';
import {builtInPlugins, disabledIn} from './load-config.ts';
import {loadOwnPlugins, type OwnPlugin} from './own-plugins.ts';
import {pluginSources} from './plugin-sources.ts';

const PYTHON_MARKS = ['plugin.yaml', 'plugin.yml', '__init__.py'];

type Found = Omit<OwnPlugin, 'type' | 'plugin'> & {plugin?: Interfaces.Plugin};

/** Hermes Agent keeps them in `plugins/NAME` or `plugins/CATEGORY/NAME`. */
function pythonPlugins(folder: string, depth = 2): Found[] {
  let names: string[];
  try {
    names = readdirSync(folder).filter((name) => !/^[._]/.test(name));
  } catch {
    return [];
  }
  return names.flatMap((name) => {
    const root = join(folder, name);
    if (PYTHON_MARKS.some((mark) => existsSync(join(root, mark)))) {
      return [{name, root, problem: 'it is written in Python for Hermes Agent, and Hermes runs JavaScript plugins'}];
    }
    return depth > 1 ? pythonPlugins(root, depth - 1) : [];
  });
}

async function findPlugins(config: Config, profile: Profile) {
  const isDisabled = disabledIn(profile);
  const describe = (source: PluginInfo['source'], {name, root, pjson, plugin, problem}: Found) => {
    const status = source === 'python' ? 'unsupported' : problem ? 'broken' : isDisabled(name) ? 'disabled' : 'enabled';
    const info: PluginInfo = {
      name: shortPluginName(name),
      package: name,
      source,
      status,
      problem,
      version: pjson?.version,
      description: pjson?.description,
      root,
      commands: plugin?.commands.filter(({hidden}) => !hidden).map(({id}) => id.replaceAll(':', ' ')) ?? [],
    };
    return {info, enabled: status === 'enabled' ? plugin : undefined};
  };
  const builtIn = (await builtInPlugins(config.root)).filter(({isRoot}) => !isRoot);
  const own = await loadOwnPlugins(profile.home, isDisabled);
  return [
    ...builtIn.map((plugin) =>
      describe('built-in', {name: plugin.name, root: plugin.root, pjson: plugin.pjson, plugin}),
    ),
    ...own.map((found) => describe(found.type === 'link' ? 'linked' : 'installed', found)),
    ...pythonPlugins(join(profile.home, 'plugins')).map((found) => describe('python', found)),
  ];
}

/** Every plugin that a profile has, whether or not it is in use. */
export async function listPlugins(config: Config, profile: Profile): Promise<PluginInfo[]> {
  return (await findPlugins(config, profile)).map(({info}) => info);
}

/** The commands that manage plugins run without the profile's own, so this starts a runtime that has them. */
export async function inspectPlugins(
  config: Config,
  profile: Profile,
  start: (sources: PluginSource[]) => Promise<ProfileRuntime>,
): Promise<InspectedPlugin[]> {
  const found = await findPlugins(config, profile);
  const core = config.getPluginsList().filter(({isRoot}) => isRoot);
  const runtime = await start(pluginSources(config, [...core, ...found.flatMap(({enabled}) => enabled ?? [])]));
  try {
    return found.map(({info, enabled}) => {
      const {registers = {}, problem} = enabled ? runtime.describePlugin(info.package) : {};
      return {
        ...info,
        status: problem ? 'broken' : info.status,
        problem: problem ?? info.problem ?? null,
        version: info.version ?? null,
        description: info.description ?? null,
        registers,
      };
    });
  } finally {
    await runtime.close();
  }
}
