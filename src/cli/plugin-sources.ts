import {join} from 'node:path';
import {type Config, type Interfaces, ModuleLoader} from '@oclif/core';
import type {PluginSource} from '../runtime/runtime.ts';

const REGISTER_HOOK = 'hermes:register';

/** The core first, then first-party plugins, then the user's; by name within each group. */
function loadOrder(a: Interfaces.Plugin, b: Interfaces.Plugin): number {
  const rank = ({isRoot, type}: Interfaces.Plugin) => (isRoot ? 0 : type === 'core' ? 1 : 2);
  return rank(a) - rank(b) || (a.name < b.name ? -1 : 1);
}

function registerHookOf(plugin: Interfaces.Plugin, config: Config): PluginSource['register'] | undefined {
  const hooks = plugin.hooks[REGISTER_HOOK];
  if (!hooks) return undefined;
  return async ({api}) => {
    for (const {target, identifier} of hooks) {
      const module = await ModuleLoader.load(plugin, join(plugin.root, target));
      const hook = module[identifier] ?? module;
      if (typeof hook !== 'function') throw new Error(`${target} has no ${identifier} export that is a function`);
      await hook({api, config});
    }
  };
}

/**
 * Each plugin's `hermes:register` hook. oclif's `runHook` would run them all at once with one shared
 * argument, but the runtime must know which plugin registered what.
 */
export function pluginSources(config: Config, plugins = config.getPluginsList()): PluginSource[] {
  return plugins.toSorted(loadOrder).flatMap((plugin) => {
    const register = registerHookOf(plugin, config);
    return register ? [{name: plugin.name, register}] : [];
  });
}
