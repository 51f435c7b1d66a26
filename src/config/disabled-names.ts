import {existsSync} from 'node:fs';
import {join} from 'node:path';
import {pluginSettings} from '../cli/settings.ts';
import {closest} from '../kit/closest.ts';
import {shortPluginName} from '../kit/plugins.ts';
import type {Profile} from '../kit/profile.ts';
import {disables} from '../kit/toolset-names.ts';
import {agentSettings} from '../runtime/settings.ts';
import {AGENT_TOOLSETS} from './agent-keys.ts';
import {referencedVariables} from './expand.ts';

const {disabledToolsets, disabledTools} = agentSettings;

export interface ToolNames {
  toolsets: readonly string[];
  tools: readonly {name: string; toolset: string}[];
}

const pluginsOff = (profile: Profile) => profile.get(pluginSettings.disabled).map(shortPluginName);

function toolsetProblem(name: string, {toolsets, tools}: ToolNames, profile: Profile): string | undefined {
  const lower = name.toLowerCase();
  if (toolsets.some((toolset) => disables(name, toolset))) return undefined;
  if ([...AGENT_TOOLSETS, ...pluginsOff(profile)].includes(lower) || lower.startsWith('hermes-')) return undefined;
  if (tools.some((tool) => tool.name === name)) return `is a tool. List it in ${disabledTools.key}.`;
  const meant = closest(name, toolsets);
  if (meant) return `is no toolset. Did you mean ${meant}?`;
  // An MCP server may have been removed since, or be lent by an editor.
  return lower.startsWith('mcp-') ? undefined : `is no toolset. Choose from: ${toolsets.join(', ')}.`;
}

function toolProblem(name: string, {toolsets, tools}: ToolNames, profile: Profile): string | undefined {
  const names = tools.map((tool) => tool.name);
  if (names.includes(name)) return undefined;
  if (toolsets.includes(name)) return `is a toolset. List it in ${disabledToolsets.key}.`;
  const meant = closest(name, names);
  if (meant) return `is no tool. Did you mean ${meant}?`;
  // Only a server, a plugin or a source of tools that runs can say which tools it has.
  const isFromSource = (toolset: string) =>
    !toolset.startsWith('mcp-') && !tools.some((tool) => tool.toolset === toolset);
  const mayComeLater = name.startsWith('mcp__') || pluginsOff(profile).length > 0 || toolsets.some(isFromSource);
  return mayComeLater ? undefined : 'is no tool in `hermes tools list`.';
}

/** A sentence for each name in a list of disabled toolsets or tools that switches nothing off. */
export function unknownDisabled(key: string, listed: readonly string[], known: ToolNames, profile: Profile): string[] {
  return listed.flatMap((name) => {
    const problem = (key === disabledTools.key ? toolProblem : toolsetProblem)(name, known, profile);
    return problem ? `${key} has "${name}", which ${problem}` : [];
  });
}

/** The slips in `tools.disabled` for tools that are known only once their source, such as an MCP server, has listed them. */
export function misspeltTools(profile: Profile, tools: readonly {name: string}[]): string[] {
  const listed = profile.get(disabledTools);
  const names = tools.map(({name}) => name);
  const offered = names.filter((name) => !listed.includes(name));
  return listed.flatMap((name) => {
    const meant = !names.includes(name) && closest(name, offered);
    // The tool of another server may differ from this one by just the server's name.
    const isSameSource = meant && meant.split('__', 2).join() === name.split('__', 2).join();
    return isSameSource ? `${disabledTools.key} has "${name}", which is no tool. Did you mean ${meant}?` : [];
  });
}

/** Each is asked only when a key needs it, since listing loads every plugin. */
export interface NameSources {
  tools?(): ToolNames | Promise<ToolNames>;
  plugins?(): Promise<readonly {name: string}[]>;
}

/** The same for a value that is about to be saved, if its key is such a list or an item of one. */
export async function unknownNamesIn(key: string, value: unknown, sources: NameSources, profile: Profile) {
  const list = key.replace(/\.\d+$/, '');
  const names = [value]
    .flat()
    .map(String)
    .filter((name) => referencedVariables(name).length === 0);
  if (sources.tools && (list === disabledToolsets.key || list === disabledTools.key))
    return unknownDisabled(list, names, await sources.tools(), profile);
  if (!sources.plugins || list !== pluginSettings.disabled.key) return [];
  const known = (await sources.plugins()).map(({name}) => name);
  const unknown = names.filter((name) => !known.includes(shortPluginName(name)));
  return unknown.map((name) => `${list} has "${name}", which is no plugin in \`hermes plugins list\`.`);
}

/** Hermes Agent keeps its own plugins in the same list, so only a slip for one of ours is a problem. */
export function misspeltPlugins(profile: Profile, packageNames: readonly string[]): string[] {
  const names = packageNames.map(shortPluginName);
  const listed = pluginsOff(profile);
  return listed.flatMap((name) => {
    const meant = !names.includes(name) && closest(name, names);
    if (!meant || listed.includes(meant) || existsSync(join(profile.home, 'plugins', name))) return [];
    return `${pluginSettings.disabled.key} has "${name}", which is no plugin. Did you mean ${meant}?`;
  });
}
