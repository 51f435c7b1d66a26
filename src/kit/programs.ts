import {accessSync, constants, existsSync, statSync} from 'node:fs';
import {delimiter, isAbsolute, resolve} from 'node:path';

function isFileWith(mode: number, path: string): boolean {
  // Most candidates are missing, and an exception for each costs more than the search.
  if (!existsSync(path)) return false;
  try {
    accessSync(path, mode);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * Where a program is installed. Relative folders of the PATH are skipped, since they would let any project supply
 * the program. A `mode` of `F_OK` also finds a file that may not be run.
 */
export function findProgram(
  name: string,
  path: string | undefined,
  {cwd = '', mode = constants.X_OK}: {cwd?: string; mode?: number} = {},
): string | undefined {
  const folders = /[\\/]/.test(name) ? [''] : (path?.split(delimiter).filter(isAbsolute) ?? []);
  const endings = process.platform === 'win32' ? ['', '.exe'] : [''];
  return folders
    .flatMap((folder) => endings.map((ending) => resolve(cwd, folder, name + ending)))
    .find((file) => isFileWith(mode, file));
}

/** For a program that Hermes itself needs, which is also found when the PATH lacks the system's own folders. */
export const findSystemProgram = (name: string, path: string | undefined) =>
  findProgram(name, [path, '/usr/bin', '/bin'].join(delimiter));
