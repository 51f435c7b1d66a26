/** The folders of a Hermes home whose files Hermes runs, obeys or restores. */
const CONTROL_FOLDERS = new Set(
  'cron scripts hooks plugins node-plugins profiles kanban downloads checkpoints snapshots cache usage mcp-tokens'.split(
    ' ',
  ),
);

/** Settings, consents, keys, the standing instructions, and the databases, which hold checks, tasks and permissions. */
const CONTROL_FILE = /^(\.env|active_profile|soul\.md|.*\.(json|ya?ml|key|db|db-\w+))$/;

/** The model changes these through tools that ask where they should, and that keep the earlier version. */
const INSTRUCTION_FOLDERS = new Set(['skills', 'memories']);

const TASK_WORKSPACE = /^kanban\/(boards\/[^/]+\/)?workspaces\/[^/]+/;

export const isControlName = (name: string) => CONTROL_FOLDERS.has(name) || CONTROL_FILE.test(name);

/**
 * What a path is to a Hermes home, given the way from that home in lower case. A change to `control` makes Hermes run
 * or permit something later. `instructions` are protected too, except from a user who works in their folder.
 */
export function roleInHome(way: string): 'control' | 'instructions' | undefined {
  const inProfile = way.replace(/^profiles\/[^/]+\//, '');
  if (TASK_WORKSPACE.test(inProfile)) return undefined;
  const [first = ''] = inProfile.split('/');
  if (isControlName(first)) return 'control';
  return INSTRUCTION_FOLDERS.has(first) ? 'instructions' : undefined;
}
