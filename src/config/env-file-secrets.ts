import {type Dirent, readdirSync, statSync} from 'node:fs';
import {homedir} from 'node:os';
import {basename, dirname, join, resolve} from 'node:path';
import {expandHome, isInside} from '../kit/files.ts';
import type {Secret} from '../kit/profile.ts';
import {projectRoot} from '../kit/project.ts';
import {scalars} from './keys.ts';
import {secretsOfEnvFile} from './secrets.ts';
import {readForeignEnv} from './variables.ts';

const ENV_FILE = /^\.env|\.env$/i;
const TEMPLATE = /[._-](example|sample|template|dist)(\.|$)/i;
/** Hidden folders, dependencies and build output are large, and a project's own keys are not kept there. */
const PASSED_OVER = /^(\..*|node_modules|vendor|venv|site-packages|__pycache__|target|dist|build|Library)$/;

/** How many folders a search lists, nearest first. A run that only answers must not pay for a large project. */
const SEARCH_SIZE = {quick: 100, thorough: 5000};
const MAX_WATCHED_FOLDERS = 16;
const MAX_WORDS_OF_A_CALL = 200;
const PLACE_ARGUMENT = /command|path|file|dir|cwd/i;

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, {withFileTypes: true});
  } catch {
    return [];
  }
}

function statsOf(path: string) {
  try {
    return statSync(path, {throwIfNoEntry: false});
  } catch {
    return undefined;
  }
}

/** Changes when a file's content or a folder's list of names does. */
function versionOf(path: string): string | undefined {
  const stats = statsOf(path);
  return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
}

/**
 * The secrets in the `.env*` files of the places where the agent works. They are only ever masked, never used.
 * A secret stays known when its file goes, since the file may only have been renamed.
 */
export class EnvFileSecrets {
  #secrets: readonly Secret[] = [];
  readonly #versions = new Map<string, string | undefined>();
  /** The folders that were used last, which `current` looks at again each time. */
  readonly #watched = new Map<string, {version?: string | undefined; files: string[]}>();
  readonly #searched = new Map<string, number>();

  /** The same list until there is a new secret. */
  current(): readonly Secret[] {
    for (const [folder, watched] of this.#watched) {
      const version = versionOf(folder);
      if (version !== watched.version) Object.assign(watched, {version, files: this.#list(folder).files});
      for (const file of watched.files) this.#read(file);
    }
    return this.#secrets;
  }

  /** Searches a working folder and the rest of its repository, unless that was done since `expire`. */
  enter(cwd: string, effort: keyof typeof SEARCH_SIZE): void {
    this.#watch(cwd);
    this.#search(cwd, SEARCH_SIZE[effort], projectRoot(cwd));
  }

  /** Makes the next search of each folder start anew. */
  expire(): void {
    this.#searched.clear();
  }

  /** Covers the folders and `.env*` files that a tool call names, however deep or far away they are. */
  follow(cwd: string, args: Record<string, unknown>): void {
    const texts = [...scalars(args)].flatMap(([path, value]) =>
      typeof value === 'string' && PLACE_ARGUMENT.test(path[0] ?? '') ? [value] : [],
    );
    const words = texts.flatMap((text) => [text, ...text.split(/["']/), ...text.split(/[\s;|&<>()'"=]+/)]);
    for (const word of [...new Set(words)].filter(Boolean).slice(0, MAX_WORDS_OF_A_CALL)) {
      const path = resolve(cwd, expandHome(word.replace(/^\$(HOME|\{HOME\})/, '~')));
      if (statsOf(path)?.isDirectory()) {
        this.#watch(path);
        this.#search(path, SEARCH_SIZE.quick);
      } else if (ENV_FILE.test(basename(path))) this.#watch(dirname(path));
    }
    this.#watch(cwd);
  }

  #watch(folder: string): void {
    const watched = this.#watched.get(folder) ?? {files: []};
    this.#watched.delete(folder);
    this.#watched.set(folder, watched);
    if (this.#watched.size <= MAX_WATCHED_FOLDERS) return;
    // What the oldest folder holds now is learnt before it is let go.
    this.current();
    this.#watched.delete(this.#watched.keys().next().value ?? '');
  }

  #search(start: string, size: number, root = start): void {
    if ((this.#searched.get(start) ?? 0) >= size) return;
    this.#searched.set(start, size);
    // A set is iterated in order of insertion, also over what is added on the way.
    const queue = new Set([start, root]);
    const home = homedir();
    for (const folder of queue) {
      const {files, folders} = this.#list(folder);
      for (const file of files) this.#read(file);
      // The user's home is no project, and macOS asks the user before a program lists some of its folders.
      if (folder.length <= home.length && isInside(folder, home)) continue;
      for (const inner of folders) if (queue.size < size) queue.add(inner);
    }
  }

  #list(folder: string): {files: string[]; folders: string[]} {
    const files: string[] = [];
    const folders: string[] = [];
    for (const entry of entriesOf(folder)) {
      if (!entry.isDirectory()) {
        if (ENV_FILE.test(entry.name)) files.push(join(folder, entry.name));
      } else if (!PASSED_OVER.test(entry.name)) folders.push(join(folder, entry.name));
    }
    return {files, folders};
  }

  #read(file: string): void {
    const version = versionOf(file);
    if (version === this.#versions.get(file)) return;
    this.#versions.set(file, version);
    const known = new Set(this.#secrets.map(({name, value}) => `${name}=${value}`));
    const found = secretsOfEnvFile(readForeignEnv(file), {isTemplate: TEMPLATE.test(basename(file))});
    const added = found.filter(({name, value}) => !known.has(`${name}=${value}`));
    if (added.length > 0) this.#secrets = [...this.#secrets, ...added];
  }
}
