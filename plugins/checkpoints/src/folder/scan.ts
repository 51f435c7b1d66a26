import {lstatSync, type Stats} from 'node:fs';
import {dirname, join} from 'node:path';
import type {Profile} from 'hermes/kit';
import {errorCode, expandHome, isInside, onDisk, resolveLinks} from 'hermes/shared';
import {limitsOf} from '../settings.ts';
import {
  bare,
  type Entries,
  type Entry,
  entryAt,
  hasContent,
  hasSameStamp,
  isHeld,
  isUnknown,
  markUnsaved,
  newsIn,
  stampOf,
  stampOfFolder,
  type Whole,
} from './entries.ts';
import {IgnoreRules} from './ignore-rules.ts';
import {namesIn, readable} from './names.ts';
import {Repository, readOrEmpty} from './repository.ts';

/** A package manager or an interpreter makes these again. */
const REMADE = 'node_modules/\n.venv/\n__pycache__/';
/** For how long after a change a second one may leave a file's times as they are, by the precision of those. */
const TICK_MS = {fine: 25, wholeSeconds: 2025};
const LONGEST_BUSY_MS = 20;

/** What decides, within one folder, which names are left out. */
interface Filter {
  rules: IgnoreRules;
  repository?: Repository | undefined;
  /** False in a folder that a call names, all of which is wanted. */
  obeysGit: boolean;
  /** The folder is ignored, and is entered only for the files in it that git tracks. */
  isIgnored?: boolean;
}

/** One walk through a folder: its limits, and what it has found. */
interface Walk extends Whole {
  /** A folder whose stamp is the same there is unchanged. */
  earlier: Entries;
  maxFileBytes: number;
  /** How many more names it may meet. */
  room: number;
  /** The size of all files, in unchanged folders too. */
  bytes: number;
}

function walkFrom(
  path: string,
  entry: Entry,
  limits: {files: number; fileBytes: number},
  earlier: Entries = new Map(),
): Walk {
  const entries = new Map([[path, entry]]);
  return {entries, unchanged: new Set(), earlier, maxFileBytes: limits.fileBytes, room: limits.files - 1, bytes: 0};
}

/** Returns a function to await in a long loop. It lets the screen, the lock's heartbeat and Ctrl+C have their turn. */
export function pacer(signal?: AbortSignal): () => Promise<void> | undefined {
  let since = performance.now();
  return () => {
    if (performance.now() - since < LONGEST_BUSY_MS) return undefined;
    return new Promise<void>((resume) => setImmediate(resume)).then(() => {
      signal?.throwIfAborted();
      since = performance.now();
    });
  };
}

/** `now` is a time from before `stats` were read. */
function entryOf(stats: Stats, maxFileBytes: number, now: number): Entry {
  const mode = stats.mode & 0o7777;
  if (stats.isDirectory()) return {kind: 'folder', mode, size: 0, stamp: 0};
  const {size, ctimeMs} = stats;
  const isSettled = now - ctimeMs > (ctimeMs % 1000 ? TICK_MS.fine : TICK_MS.wholeSeconds);
  const stamp = isSettled ? stampOf(ctimeMs, stats.mtimeMs, stats.ino) : 0;
  if (stats.isFile())
    return {kind: size <= maxFileBytes ? 'file' : 'unsaved', mode, size, stamp, blob: null, pack: null};
  return stats.isSymbolicLink() ? {kind: 'link', mode: 0, size, stamp} : bare('ignored');
}

function look(path: string, maxFileBytes: number, now = Date.now(), isAscii = false): Entry {
  try {
    return entryOf(lstatSync(isAscii ? path : onDisk(path)), maxFileBytes, now);
  } catch (error) {
    return bare(['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '') ? 'absent' : 'unsaved');
  }
}

/** Whether a link in place of one of its folders makes `path` lead somewhere else. */
export function isBehindLink(path: string): boolean {
  for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder)) {
    if (look(folder, 0).kind === 'link') return true;
  }
  return false;
}

/** Marks the largest files as unsaved, until the others fit in `maxBytes`. */
export function leaveOutLargest(entries: Entries, maxBytes: number): void {
  const files = [...entries].filter(([, entry]) => hasContent(entry));
  let excess = files.reduce((sum, [, {size}]) => sum + size, 0) - maxBytes;
  if (excess <= 0) return;
  for (const [path, file] of files.sort(([, a], [, b]) => b.size - a.size)) {
    if (excess <= 0) break;
    markUnsaved(entries, path, file);
    excess -= file.size;
  }
}

/** Finds out what is on disk, without reading any content and without starting a process. */
export class Scanner {
  readonly #profile: Profile;
  readonly #root: string;
  readonly #limits: ReturnType<typeof limitsOf>;
  readonly #home: string;
  /** Hermes's own files change with every step, and rolling them back would damage its databases. */
  readonly #ours: string[];
  readonly #pace: ReturnType<typeof pacer>;

  constructor(profile: Profile, root: string, signal?: AbortSignal) {
    this.#profile = profile;
    this.#root = root;
    this.#limits = limitsOf(profile);
    this.#home = resolveLinks(expandHome('~', profile.env('HOME')));
    this.#ours = [profile.root, profile.home, join(profile.stateHome, 'checkpoints')].map(resolveLinks);
    this.#pace = pacer(signal);
  }

  /**
   * The working folder, less what git ignores. Empty when it has too many files, or is the user's or Hermes's home.
   * Every file is looked at, but those of a folder that is as it was in `earlier` are not listed.
   */
  async whole(earlier?: Entries): Promise<Whole & {isPartial: boolean}> {
    const root = this.#root;
    const nothing = {entries: new Map(), unchanged: new Set<string>(), isPartial: true};
    if (isInside(root, this.#home) || this.#ours.includes(root)) return nothing;
    const top = look(root, 0);
    const walk = walkFrom(root, top, this.#limits.whole, earlier);
    if (top.kind === 'folder' && !(await this.#walk(root, top, this.#filterAbove(), walk))) return nothing;
    const {entries, unchanged, bytes} = walk;
    if (bytes <= this.#limits.whole.bytes) return {entries, unchanged, isPartial: false};
    // Choosing the largest files takes a list of all. Without stamps, the next scan makes that list at its first try.
    if (unchanged.size > 0) return this.whole();
    for (const entry of entries.values()) if (entry.kind === 'folder') entry.stamp = 0;
    leaveOutLargest(entries, this.#limits.whole.bytes);
    return {entries, unchanged, isPartial: true};
  }

  /** What is at `paths`, ignored or not, as far as `known` does not say so already. */
  async named(paths: Iterable<string>, known: Entries): Promise<Entries> {
    const {files, fileBytes} = this.#limits.named;
    const filter = {rules: new IgnoreRules('/', REMADE), obeysGit: false};
    const found: Entries = new Map();
    for (const path of paths) {
      const before = entryAt(known, path);
      if (isHeld(before) || found.has(path) || path.split('/').includes('.git')) continue;
      await this.#pace();
      const entry = !isUnknown(before) ? before : isBehindLink(path) ? bare('unsaved') : look(path, fileBytes);
      const walk = walkFrom(path, entry, {files: files - found.size, fileBytes});
      if (entry.kind === 'folder') {
        if (filter.rules.ignores(path, true) || this.#ours.includes(path)) continue;
        if (!(await this.#walk(path, entry, filter, walk))) continue;
      }
      for (const [each, what] of walk.entries) found.set(each, what);
    }
    return newsIn(known, found);
  }

  /** False when it gave up, having met too many names. */
  async #walk(folder: string, own: Entry, outer: Filter, walk: Walk): Promise<boolean> {
    const {entries} = walk;
    let names: string[];
    try {
      names = namesIn(folder);
    } catch {
      entries.set(folder, bare('unsaved'));
      return true;
    }
    walk.room -= names.length;
    if (walk.room < 0) return false;
    await this.#pace();
    const filter = outer.obeysGit ? this.#filterIn(folder, outer, (name) => names.includes(name)) : outer;
    const files: {name: string; path: string; entry: Entry}[] = [];
    const folders: {path: string; entry: Entry; isIgnored: boolean}[] = [];
    const now = Date.now();
    // Asked once for the folder, this spares each file two searches of its path.
    const isAscii = !/[\u0080-\uffff]/.test(folder + names.join(''));
    for (const name of names) {
      const path = `${folder}/${name}`;
      const entry = look(path, walk.maxFileBytes, now, isAscii);
      if (entry.kind === 'absent') continue;
      const isFolder = entry.kind === 'folder';
      const isIgnored =
        filter.isIgnored ||
        (isAscii ? filter.rules.ignoresBytes(path, name, isFolder) : filter.rules.ignores(path, isFolder));
      const isLeftOut =
        name === '.git' || (isFolder && this.#ours.includes(path)) || (isIgnored && !filter.repository?.tracks(path));
      if (isLeftOut) entries.set(path, bare('ignored'));
      else if (hasContent(entry)) {
        files.push({name, path, entry});
        walk.bytes += entry.size;
      } else {
        entries.set(path, entry);
        if (isFolder) folders.push({path, entry, isIgnored});
      }
    }
    own.stamp = stampOfFolder(files);
    if (hasSameStamp(own, walk.earlier.get(folder) ?? bare('absent'))) walk.unchanged.add(folder);
    else for (const {path, entry} of files) entries.set(path, entry);

    for (const {path, entry, isIgnored} of folders) {
      if (!(await this.#walk(path, entry, {...filter, isIgnored}, walk))) return false;
    }
    return true;
  }

  #filterIn(folder: string, outer: Filter, has: (name: string) => boolean): Filter {
    const filter = has('.git') ? this.#filterAtTop(folder, new Repository(readable(folder))) : outer;
    if (!has('.gitignore')) return filter;
    return {...filter, rules: new IgnoreRules(folder, readOrEmpty(join(readable(folder), '.gitignore')), filter.rules)};
  }

  #filterAtTop(top: string, repository?: Repository): Filter {
    const local = repository ? readOrEmpty(join(repository.sharedFolder, 'info', 'exclude')) : '';
    return {rules: new IgnoreRules(top, [REMADE, this.#usersRules(), local].join('\n')), repository, obeysGit: true};
  }

  /** The rules of a repository that the working folder lies in. If that ignores all of it, it is still worth saving. */
  #filterAbove(): Filter {
    const root = this.#root;
    const repository = Repository.around(root);
    if (!repository) return this.#filterAtTop(root);
    let folder = repository.top;
    let filter = this.#filterAtTop(folder, repository);
    for (const name of repository.wayTo(root).split('/').filter(Boolean)) {
      filter = this.#filterIn(folder, filter, (file) => file === '.gitignore');
      folder = join(folder, name);
      if (filter.rules.ignores(folder, true)) return this.#filterAtTop(root);
    }
    return filter;
  }

  #usersRules(): string {
    const settings = join(this.#profile.env('XDG_CONFIG_HOME') ?? join(this.#home, '.config'), 'git');
    const config = `${readOrEmpty(join(this.#home, '.gitconfig'))}\n${readOrEmpty(join(settings, 'config'))}`;
    const chosen = /^\s*excludesfile\s*=\s*"?(.+?)"?\s*$/im.exec(config)?.[1];
    return readOrEmpty(chosen ? expandHome(chosen, this.#home) : join(settings, 'ignore'));
  }
}
