import {existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, statSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {basename, dirname, join, resolve} from 'node:path';
import {HermesError, UsageError} from 'hermes/kit';
import {decodeText, expandHome, isInside, oneLine, runGit} from 'hermes/shared';
import {checkDocument, type Metadata} from '../library/document.ts';
import type {Library} from '../library/library.ts';
import {isDocumentName, scanFolder} from '../library/scan.ts';
import {checkSize, documentIn, readTree, type Tree} from '../library/tree.ts';
import {settings} from '../settings.ts';

interface Origin {
  source: 'local' | 'git' | 'github';
  /** What finds it again. */
  identifier: string;
  /** A folder, or a repository's address. */
  location: string;
  path: string;
  branch?: string | undefined;
}

export interface Fetched extends Pick<Origin, 'source' | 'identifier'> {
  tree: Tree;
  meta: Metadata;
}

/** `cwd` is undefined for an identifier from the lock file, where a folder is always absolute. */
function locate({profile}: Library, text: string, cwd: string | undefined): Origin {
  if (/^((https?|ssh|git|file):\/\/|\w[\w.-]*@[\w.-]+:)/.test(text)) {
    if (/^https?:\/\/[^/]*@/.test(text)) {
      throw new UsageError('invalid_source', 'The address holds credentials, which the lock file would keep.', {
        suggestion: "Use ssh, or one of git's credential helpers.",
      });
    }
    const page = /^(https?:\/\/[^/]+\/[^/]+\/[^/]+)\/(?:tree|blob)\/([^/]+)\/?([^#?]*)/.exec(text);
    const [location = '', path = ''] = page ? [page[1], page[3]] : text.split('#');
    return {source: 'git', identifier: text, location, path, branch: page?.[2]};
  }
  const folder = resolve(cwd ?? '/', expandHome(text, profile.env('HOME')));
  if (text && (cwd || folder === text) && existsSync(folder)) {
    const location = isDocumentName(basename(folder)) ? dirname(folder) : folder;
    return {source: 'local', identifier: location, location, path: ''};
  }
  const [, repository, path = ''] = /^(\w[\w.-]*\/[\w.-]*\w)(?:\/(.*))?$/.exec(text) ?? [];
  if (!repository) {
    throw new UsageError('invalid_source', `"${oneLine(text, 200)}" is not a folder, a git URL or owner/repo/path.`);
  }
  const location = `${profile.get(settings.hubUrl).replace(/\/+$/, '')}/${repository}`;
  return {source: 'github', identifier: text, location, path};
}

async function clone({profile}: Library, {location, branch}: Origin, folder: string): Promise<void> {
  const options = ['--quiet', '--depth=1', '--config=core.autocrlf=false', ...(branch ? [`--branch=${branch}`] : [])];
  const place = {cwd: dirname(folder), env: profile.childEnv([])};
  const {failure} = await runGit(['clone', ...options, '--', location, folder], place);
  if (failure) throw new HermesError('fetch_failed', `Cannot clone ${location}: ${oneLine(failure, 400)}`);
}

/** The skill at a path, or the only one below it. */
function findFolder(top: string, {path, identifier}: Origin): string {
  const given = resolve(top, isDocumentName(basename(path)) ? dirname(path) : path);
  if (!existsSync(given) || !isInside(top, realpathSync(given)) || !statSync(given).isDirectory()) {
    throw new HermesError('no_skill_found', `${identifier} is not a folder within its source.`);
  }
  if (readdirSync(given).some(isDocumentName)) return realpathSync(given);
  const found = scanFolder(given, [], top);
  if (found.length === 1 && found[0]) return realpathSync(found[0].folder);
  if (found.length === 0) throw new HermesError('no_skill_found', `${identifier} holds no SKILL.md.`);
  const paths = oneLine(found.map((skill) => skill.path).join(', '), 2000);
  throw new UsageError('several_skills', `${identifier} holds ${found.length} skills: ${paths}.`, {
    suggestion: 'Add the path of one. After a git URL, write it as URL#path.',
  });
}

/** A link to a file of the same skill becomes a copy, and any other is refused. */
function readWithoutLinks(folder: string): Tree {
  const tree = readTree(folder);
  let size = 0;
  for (const [path, {isLink, bytes, mode}] of tree) {
    const file = join(folder, path);
    if (isLink && !(existsSync(file) && isInside(folder, realpathSync(file)) && statSync(file).isFile())) {
      throw new HermesError('unsafe_skill', `The skill's ${path} links to ${bytes}, which is not one of its files.`);
    }
    size += statSync(file).size;
    checkSize(folder, tree.size, size);
    tree.set(path, {bytes: isLink ? readFileSync(file) : bytes, mode: !isLink && mode & 0o100 ? 0o755 : 0o644});
  }
  return tree;
}

/** Reads a skill from a folder, a git URL or `owner/repo/path`, and installs nothing. */
export async function fetchSkill(library: Library, text: string, cwd?: string): Promise<Fetched> {
  const origin = locate(library, text, cwd);
  const scratch = origin.source === 'local' ? undefined : mkdtempSync(join(tmpdir(), 'hermes-skill-'));
  try {
    const top = scratch ? join(scratch, basename(origin.location, '.git').replace(/^\.*$/, 'skill')) : origin.location;
    if (scratch) await clone(library, origin, top);
    const folder = findFolder(realpathSync(top), origin);
    const tree = readWithoutLinks(folder);
    const document = decodeText(tree.get(documentIn(tree) ?? '')?.bytes ?? Buffer.alloc(0));
    const meta = checkDocument(document, undefined, basename(folder));
    return {source: origin.source, identifier: origin.identifier, tree, meta};
  } finally {
    if (scratch) rmSync(scratch, {recursive: true, force: true});
  }
}
