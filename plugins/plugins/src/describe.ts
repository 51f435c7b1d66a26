import type {PluginApi, PluginInfo} from 'hermes/kit';
import {errorMessage} from 'hermes/shared';

/** The methods of the API whose first argument says what is added, and the heading for each. */
const KINDS: Partial<Record<keyof PluginApi, string>> = {
  registerTool: 'tools',
  registerToolSource: 'tool_sources',
  registerSlashCommand: 'slash_commands',
  registerSlashSource: 'slash_sources',
  registerPromptSection: 'prompt_sections',
  registerProvider: 'providers',
  registerRoutes: 'routes',
  registerMethod: 'methods',
  registerService: 'services',
  on: 'events',
};

/** Runs a plugin's register hook against an API that only takes notes. */
async function registrations({register}: PluginInfo, real: PluginApi): Promise<Record<string, string[]>> {
  const found: Record<string, string[]> = {};
  const note = (kind: string, ...names: string[]) =>
    void Object.assign(found, {[kind]: [...(found[kind] ?? []), ...names]});
  const recorders = Object.entries(KINDS).map(([method, kind]) => [
    method,
    (what: string | {name: string}) => note(kind, typeof what === 'string' ? what : what.name),
  ]);
  const adding = Object.keys(real).filter((method) => /^(register|wrap|on)/.test(method));
  const api: PluginApi = {
    ...real,
    ...Object.fromEntries([...adding.map((method) => [method, () => {}]), ...recorders]),
    registerSettings: (settings) => note('settings', ...Object.values(settings).map(({key}) => key)),
  };
  await register?.({api});
  return found;
}

export async function describePlugin(plugin: PluginInfo, api: PluginApi) {
  const {register: _, version = null, description = null, problem = null, ...rest} = plugin;
  const described = {...rest, version, description, problem, registers: {} as Record<string, string[]>};
  try {
    return {...described, registers: await registrations(plugin, api)};
  } catch (error) {
    return {...described, status: 'broken' as const, problem: errorMessage(error)};
  }
}
