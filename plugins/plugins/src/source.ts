import {existsSync} from 'node:fs';
import {join, resolve} from 'node:path';
import {UsageError} from 'hermes/kit';
import {expandHome} from 'hermes/shared';

/** Where a plugin comes from: `url` for git, a tarball or a folder, else a package on npm. */
export type Source = {url: string} | {name: string; tag: string};

const LOOKS_LIKE_PATH = /^([./~\\]|[A-Za-z]:[\\/]|file:)|^[^:]*\.(tgz|tar|tar\.gz)$/;
const NPM_PACKAGE = /^((?:@[\w.-]+\/)?\w[\w.-]*)(?:@(.+))?$/;

/** A path that does not exist is an error, and is never tried as a package's name. */
export function parseSource(typed: string, ref?: string): Source {
  const source = classify(typed.trim());
  if (!ref) return source;
  if ('url' in source && /^git|^(bitbucket|ssh):/.test(source.url)) return {url: `${source.url.split('#')[0]}#${ref}`};
  throw new UsageError('usage', '--ref is for git repositories.', {suggestion: 'For npm, write NAME@VERSION.'});
}

function classify(typed: string): Source {
  const path = resolve(expandHome(typed.replace(/^file:(\/\/)?/, '')));
  if (LOOKS_LIKE_PATH.test(typed) || (typed && existsSync(join(path, 'package.json')))) {
    if (!existsSync(path)) throw new UsageError('not_found', `There is no file or folder ${path}.`);
    return {url: `file:${path}`};
  }
  if (/^https?:.*\.git(#|$)|^https:\/\/(github|gitlab)\.com\/[^/]+\/[^/]+$/.test(typed)) return {url: `git+${typed}`};
  if (/^\w.*:/.test(typed)) return {url: typed};
  if (/^\w[\w.-]*\/[\w.-]+(#.+)?$/.test(typed)) return {url: `github:${typed}`};
  const [, name, tag = 'latest'] = NPM_PACKAGE.exec(typed) ?? [];
  if (name) return {name, tag};
  throw new UsageError('usage', `"${typed}" is not a package, a git repository, a tarball or a folder.`);
}
