import {accessSync, constants, statSync} from 'node:fs';
import {delimiter, resolve} from 'node:path';

function isFileWith(mode: number, path: string): boolean {
  try {
    accessSync(path, mode);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The file that starting `name` with this PATH would run. A `mode` of `F_OK` also finds one that may not be run. */
export function findProgram(
  name: string,
  path: string | undefined,
  {cwd = '', mode = constants.X_OK}: {cwd?: string; mode?: number} = {},
): string | undefined {
  const folders = /[\\/]/.test(name) ? [''] : (path?.split(delimiter) ?? []);
  const endings = process.platform === 'win32' ? ['', '.exe'] : [''];
  return folders
    .flatMap((folder) => endings.map((ending) => resolve(cwd, folder, name + ending)))
    .find((file) => isFileWith(mode, file));
}
