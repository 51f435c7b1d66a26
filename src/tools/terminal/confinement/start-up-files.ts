import {lstatSync, readlinkSync, renameSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {attempt} from './look.ts';

/** What a shell, the desktop or git reads from the home by itself. */
const NAMES = [
  ...['.profile', '.bashrc', '.bash_profile', '.bash_login', '.bash_logout', '.bash_aliases'],
  ...['.zshenv', '.zprofile', '.zshrc', '.zlogin', '.zlogout', '.xprofile', '.xsessionrc', '.gitconfig'],
];

export const startUpFiles = (userHome: string) => NAMES.map((name) => join(userHome, name));

const statsOf = (path: string) => attempt(() => lstatSync(path, {throwIfNoEntry: false}));
const targetOf = (path: string) => (statsOf(path)?.isSymbolicLink() ? readlinkSync(path) : undefined);

/**
 * A mount cannot protect a name that is missing, or that is a link. So where the home itself is writable, this notes
 * those names. The function that it returns puts them back as they were, and lists them. A new file is kept beside.
 * After `patienceMs` it does nothing, since by then the user may well have made the change.
 */
export function watchStartUpFiles(userHome: string, patienceMs: number): () => string[] {
  const open = [...startUpFiles(userHome), join(userHome, '.ssh')]
    .map((path) => ({path, target: targetOf(path)}))
    .filter(({path, target}) => target !== undefined || !statsOf(path));
  const deadline = performance.now() + patienceMs;
  return () => {
    if (performance.now() > deadline) return [];
    const changed = open.filter(({path, target}) => (target === undefined ? statsOf(path) : targetOf(path) !== target));
    for (const {path, target} of changed) {
      if (statsOf(path)) renameSync(path, `${path}.set-aside-${Date.now()}`);
      if (target !== undefined) symlinkSync(target, path);
    }
    return changed.map(({path}) => path);
  };
}
