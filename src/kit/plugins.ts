/** A plugin that a profile has, whether or not it is in use. */
export interface PluginInfo {
  /** The short name, which `plugins.disabled` holds: `notes` for `@scope/hermes-plugin-notes`. */
  name: string;
  package: string;
  source: 'built-in' | 'installed' | 'linked' | 'python';
  status: 'enabled' | 'disabled' | 'broken' | 'unsupported';
  /** Why it is broken or unsupported. */
  problem: string | undefined;
  version: string | undefined;
  description: string | undefined;
  root: string;
  /** As typed, such as `kanban list`. Empty for a third-party plugin that is not enabled. */
  commands: string[];
}

/** A plugin with what it has registered. A plugin that fails to register is broken. */
export interface InspectedPlugin extends Omit<PluginInfo, 'problem' | 'version' | 'description'> {
  problem: string | null;
  version: string | null;
  description: string | null;
  /** Names by their kind, such as `tools` and `slash_commands`. */
  registers: Record<string, string[]>;
}

export function shortPluginName(packageName: string): string {
  return packageName
    .toLowerCase()
    .replace(/^@[^/]+\//, '')
    .replace(/^(hermes-)?(plugin-)?/, '');
}
