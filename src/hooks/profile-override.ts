import type {Config} from '@oclif/core';
import {hasSwitch, type Invocation, parseInvocation} from '../cli/arguments.ts';
import {configForProfile, MANAGER_PLUGIN, printWarnings} from '../cli/load-config.ts';
import type {ProcessHost} from '../cli/process-host.ts';
import {locateProfile, pluginFolderOf} from '../config/location.ts';
import {openProfile} from '../config/profile.ts';
import {hostOf} from '../kit/host.ts';

/** Runs before oclif looks at the arguments: picks the profile, exports its home and loads its plugins. */
export default async function profileOverride({argv, config}: {argv: string[]; config: Config}): Promise<void> {
  const host = hostOf(config) as ProcessHost;
  host.invocation = parseInvocation(argv, config.commands);
  if (!host.invocation.id && host.invocation.profile !== undefined) await reparseWithoutProfile(host, config, argv);

  host.location = locateProfile({name: host.invocation.profile, env: host.env});
  process.env.HERMES_HOME = host.location.home;
  // oclif keeps installed plugins in its data folder, so this makes them the profile's own.
  process.env.HERMES_DATA_DIR = pluginFolderOf(host.location.home);

  const owner = ownerOf(config, host.invocation.id);
  // No plugin, however broken, can then stand in the way of its own removal.
  if (owner === MANAGER_PLUGIN) return;
  try {
    const selected = await configForProfile(config, host, host.profile());
    host.config = selected.config;
    printWarnings(selected.warnings);
  } catch (error) {
    if (worksWithoutConfig(config, host.invocation)) return;
    throw error;
  }
  if (host.config === config) return;

  const invocation = parseInvocation(argv, [...config.commands, ...host.config.commands]);
  host.invocation = invocation;
  const disabled = !ownerOf(host.config, invocation.id) && ownerOf(config, invocation.id);
  if (disabled) throw (await import('../cli/unknown-command.ts')).disabledCommand(invocation.id, disabled);
}

/** A plugin's command may take `-p` as the value of one of its flags, which shows only once it is loaded. */
async function reparseWithoutProfile(host: ProcessHost, base: Config, argv: string[]): Promise<void> {
  try {
    const location = locateProfile({name: undefined, env: host.env});
    const {config} = await configForProfile(base, host, openProfile({location, env: host.env, cwd: process.cwd()}));
    host.invocation = parseInvocation(argv, config.commands);
  } catch {
    // Then the `-p` names a profile.
  }
}

/** The plugin that has a command, or a command under a topic. */
function ownerOf(config: Config, id: string): string | undefined {
  return (config.findCommand(id) ?? config.commands.find((command) => command.id.startsWith(`${id}:`)))?.pluginName;
}

/** Help and the means of repair. Their own check of the config, if they have one, follows before they run. */
function worksWithoutConfig(config: Config, invocation: Invocation): boolean {
  const {id} = invocation;
  if (hasSwitch(invocation, 'help') || hasSwitch(invocation, 'version') || id.startsWith('config:')) return true;
  const command = config.findCommand(id);
  return command ? command.needsConfig === false : id !== '';
}
