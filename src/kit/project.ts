import {existsSync} from 'node:fs';
import {dirname, join} from 'node:path';

/** From the working folder up to its git root; outside a repository, the working folder alone. */
export function projectFolders(cwd: string): string[] {
  const folders = [cwd];
  for (let folder = cwd; !existsSync(join(folder, '.git')); folder = dirname(folder)) {
    if (dirname(folder) === folder) return [cwd];
    folders.push(dirname(folder));
  }
  return folders;
}

export const projectRoot = (cwd: string) => projectFolders(cwd).at(-1) ?? cwd;
