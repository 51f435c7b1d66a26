import type {Backend, LocalBackend, Machine} from '../backends/backend.ts';
import {findJailer, jailed, type Walls} from './jail.ts';
import {metWalls} from './obstacles.ts';
import {accessTo, type Layout, layoutFor} from './rules.ts';
import {watchStartUpFiles} from './start-up-files.ts';

export const ORDINARY = {isStrict: false, hasNetwork: true};

const NOTE =
  'This command ran confined: it can write only in the project, temporary folders and package caches, and cannot read credential files.';

/**
 * Git records remotes, upstream branches and the author in its config. Where a command calls git for that by name,
 * the policy has judged the call. A script gets no such leave.
 */
const RECORDS_IN_GIT_CONFIG =
  /(^|[\s;&|(])(gh\s+(pr|repo)|git\s+(-[Cc]\s+\S+\s+)*(config|remote|branch|checkout|switch|worktree|submodule|sparse-checkout|fetch|pull|push|init))(\s|$)/;

/** Hermes's own commands need its home and its keys, and the policy knows each of them. This matches one that stands alone. */
const HERMES_ALONE = /^\s*hermes( +([\w@%+=:,./-]|'[^']*'|"[^"$`\\]*")+)*( +2>&1)?\s*$/;

/** A back end that puts programs between walls. `note` is what the model is told when a command runs into them. */
export function walledBackend(
  jailer: string,
  walls: Walls,
  layout: Layout,
  machine: Machine,
  note: string,
): LocalBackend {
  return {
    kind: 'here',
    contain: (launch) => jailed(jailer, walls, {...launch, env: {...launch.env, ...layout.env}}),
    refusal: () => undefined,
    watch: () => (accessTo(layout.userHome, walls.rules) === 'write' ? watchStartUpFiles(layout.userHome) : undefined),
    explain: (attempt) => (metWalls(attempt, walls, machine.childEnv()) ? note : undefined),
  };
}

/** The back end for a command that nobody approved. Undefined where the system cannot confine it. */
export async function confinedBackend(machine: Machine, root: string, command: string): Promise<Backend | undefined> {
  const jailer = await findJailer(ORDINARY, machine.childEnv());
  if (typeof jailer !== 'string' || HERMES_ALONE.test(command)) return undefined;
  const layout = layoutFor(machine, root, {isStrict: false, opensGitConfig: RECORDS_IN_GIT_CONFIG.test(command)});
  const backend = walledBackend(jailer, {...ORDINARY, rules: layout.rules}, layout, machine, NOTE);
  return {...backend, canBeLeft: true};
}
