import {existsSync, readdirSync, realpathSync, statSync} from 'node:fs';
import {join, resolve} from 'node:path';
import {readTextIfExists} from 'hermes/kit';
import {errorMessage, expandHome, projectFolders} from 'hermes/shared';
import {settings} from '../settings.ts';
import type {Metadata} from './document.ts';
import {IndexCache} from './index-cache.ts';
import type {Library} from './library.ts';
import {readManifest} from './records.ts';
import {type Found, scanFolder} from './scan.ts';

type Place = 'home' | 'external' | 'project';

export interface Skill extends Found {
  name: string;
  meta: Metadata;
  place: Place;
  /** Why the agent is not offered it. */
  off: 'disabled' | 'unsupported' | undefined;
}

export interface Catalog {
  skills: Skill[];
  /** What was skipped, and why. */
  problems: string[];
}

interface Root {
  folder: string;
  place: Place;
  boundary?: string;
}

const PLATFORMS: Record<string, string> = {macos: 'darwin', windows: 'win32'};
const isThisPlatform = (name: string) => (PLATFORMS[name.toLowerCase()] ?? name.toLowerCase()) === process.platform;

/** `.agents/skills` in the working folder, and in those above it within the same repository. */
function projectRoots(cwd: string): Root[] {
  const way = projectFolders(cwd);
  return way
    .map((folder) => join(folder, '.agents', 'skills'))
    .filter((folder) => existsSync(folder))
    .map((folder) => ({folder, place: 'project', boundary: realpathSync(way.at(-1) ?? cwd)}));
}

function rootsOf({profile, root, shipped}: Library, cwd: string | undefined, problems: string[]): Root[] {
  const roots: Root[] = [{folder: root, place: 'home'}];
  for (const path of profile.get(settings.externalDirs)) {
    const folder = resolve(profile.home, expandHome(path, profile.env('HOME')));
    if (existsSync(folder)) roots.push({folder, place: 'external'});
    else problems.push(`Skipped ${folder}: skills.external_dirs names it, but it does not exist.`);
  }
  // An ephemeral run cannot copy the shipped skills into the home, so it reads the originals.
  if (profile.ephemeral) roots.push({folder: shipped, place: 'external'});
  if (cwd) roots.push(...projectRoots(cwd));
  return roots.filter(({folder}, index) => roots.findIndex((other) => other.folder === folder) === index);
}

/** Copies the shipped skills into the home, once for each installation of Hermes. */
export async function ensureShipped(library: Library, problems: string[]): Promise<void> {
  const {shipped, root, profile} = library;
  if (profile.ephemeral) return;
  try {
    const stamp = readdirSync(shipped)
      .map((name) => statSync(join(shipped, name, 'SKILL.md')).ctimeMs)
      .join();
    const stampFile = join(root, '.bundled_stamp');
    if (readTextIfExists(stampFile) === stamp) return;
    await (await import('./shipped.ts')).syncShipped(library, stampFile, stamp, () => scanCatalog(library));
  } catch (error) {
    problems.push(`The built-in skills could not be copied to ${root}: ${errorMessage(error)}`);
  }
}

/** Every skill, by name. The home's come first, so that a cloned project cannot replace one. Takes no lock. */
export async function scanCatalog(library: Library, cwd?: string, problems: string[] = []): Promise<Catalog> {
  const disabled = new Set(library.profile.get(settings.disabled).map((name) => name.toLowerCase()));
  const cache = new IndexCache(library.profile.home);
  const skills = new Map<string, Skill>();
  for (const {folder: root, place, boundary} of rootsOf(library, cwd, problems)) {
    const found = scanFolder(root, problems, boundary);
    const contents = await cache.read(root, found);
    found.forEach(({path, folder, file, stats}, index) => {
      const meta = contents[index];
      if (typeof meta !== 'object') {
        problems.push(`Skipped ${file}: ${meta}.`);
        return;
      }
      const key = meta.name.toLowerCase();
      const first = skills.get(key);
      // An original gives way to the home's copy, and stays away if the user has removed that.
      if (root === library.shipped && (first || readManifest(library).has(meta.name))) return;
      const isUnsupported = meta.platforms && !meta.platforms.some(isThisPlatform);
      const off = disabled.has(key) ? 'disabled' : isUnsupported ? 'unsupported' : undefined;
      if (!first) skills.set(key, {name: meta.name, path, folder, file, stats, meta, place, off});
      else if (first.stats.ino !== stats.ino) problems.push(`Skipped ${file}: ${first.file} has the same name.`);
    });
  }
  if (!library.profile.ephemeral) cache.save();
  return {skills: [...skills.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), problems};
}

/** Like `scanCatalog`, with the shipped skills in place. Not for use while the library is locked. */
export async function loadCatalog(library: Library, cwd?: string): Promise<Catalog> {
  const problems: string[] = [];
  await ensureShipped(library, problems);
  return scanCatalog(library, cwd, problems);
}

export const categoryOf = ({path, meta}: Skill) => path.split('/').slice(0, -1).join('/') || meta.category || null;
