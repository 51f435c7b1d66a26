import {basename, isAbsolute, resolve, sep} from 'node:path';
import type {Target} from '../commands/outcome.ts';
import {compileGlob} from '../glob.ts';
import {isFolder, namesIn} from '../places.ts';
import {ANYTHING, type Argument} from './argument.ts';

const STREAMS = /^\/dev\/(null|zero|tty|std(in|out|err)|fd\/\d+)$/;
const MAX_MATCHES = 500;

export const isStream = (path: string) => STREAMS.test(path);

/** Not normalised, because `link/..` is not where its text suggests. */
const within = (folder: string, path: string) =>
  isAbsolute(path) || path.startsWith(ANYTHING) ? path : `${folder}${sep}${path}`;

/** Where `cd` leads, which does go by the text. */
export function enter(folder: string, path: string): string {
  const target = within(folder, path);
  return target.startsWith(ANYTHING) ? ANYTHING : resolve(target);
}

function matchesOf(folder: string, pattern: string): string[] {
  let paths = [isAbsolute(pattern) ? '' : folder];
  for (const segment of pattern.replace(/^\//, '').split('/')) {
    const glob = compileGlob(segment);
    const fits = (name: string) => glob.matches(name) && (segment.startsWith('.') || !name.startsWith('.'));
    paths = paths
      .flatMap((path) => (glob.exact ? [segment] : namesIn(path || sep).filter(fits)).map((name) => path + sep + name))
      .slice(0, MAX_MATCHES);
  }
  return paths;
}

/** The absolute paths that an argument may name. One that starts with ANYTHING could be anywhere. */
export function pathsOf({text, glob}: Argument, folders: readonly string[]): string[] {
  return folders.flatMap((folder) => {
    const path = within(folder, text);
    const matches = glob && !path.startsWith(ANYTHING) ? matchesOf(folder, text) : [];
    return matches.length > 0 ? matches : [path];
  });
}

/** The paths that a write lands on: a copy into a folder lands on the names of its sources there. */
export function landingsOf({path, sources = []}: Target, folders: readonly string[]): string[] {
  const names = sources.flatMap((source) => pathsOf(source, folders)).map((source) => basename(source));
  return pathsOf(path, folders).flatMap((each) =>
    names.length > 0 && (each.endsWith('/') || isFolder(each)) ? names.map((name) => each + sep + name) : [each],
  );
}
