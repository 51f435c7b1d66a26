import {existsSync, realpathSync} from 'node:fs';

/** What Hermes cannot look at or make, a command cannot reach either, so a failure here is never an error. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Where a path leads after its links, or undefined when nothing is there. */
export const realPlace = (path: string) => (existsSync(path) ? attempt(() => realpathSync.native(path)) : undefined);

/** `isInside` for paths that are already real. It is called thousands of times for each command. */
export const holds = (folder: string, path: string) =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/' || folder === '/');
