import {lstatSync, readFileSync} from 'node:fs';
import {dirname} from 'node:path';
import {gitRoot} from '../../../kit/project.ts';
import type {Discard} from '../steps.ts';
import {type ChangedFile, changedFiles, type GitOptions, isRevision} from './repository.ts';

/** From when to when one of the session's calls was changing things, in milliseconds. */
export type Span = [start: number, end: number];

/** The files that hold someone else's uncommitted change, each with the id that git would give that content. */
export type OthersWork = Record<string, string>;

/** A file's time comes from a clock that lags by up to one tick of the kernel. */
const CLOCK_TICK_MS = 10;
/** While a longer call runs, the user may well be editing. What changes then is not taken for the session's. */
const LONGEST_SPAN_MS = 15_000;
const MAX_HASHED_BYTES = 1_000_000;
const MAX_HASHED_FILES = 200;
const MAX_NAMED_PATHS = 200;
/** Stands for content that was deleted or not read. It equals no id. */
const NO_ID = '-';

function statsOf(path: string) {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

/** A deletion leaves its time on the folder. */
function changedAt(path: string): number {
  return statsOf(path)?.ctimeMs ?? (dirname(path) === path ? 0 : changedAt(dirname(path)));
}

async function objectId(path: string): Promise<string> {
  const stats = statsOf(path);
  if (!stats?.isFile() || stats.size > MAX_HASHED_BYTES) return NO_ID;
  const {createHash} = await import('node:crypto');
  try {
    const bytes = readFileSync(path);
    return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
  } catch {
    return NO_ID;
  }
}

/**
 * Tells a session's own uncommitted changes from those of anyone else. A change is the session's when the file last
 * changed during one of its calls, and held nobody else's change before. In any doubt it is not the session's.
 */
export class Authorship {
  readonly spans: Span[];
  readonly othersWork: OthersWork;
  /** When each repository was last looked at in this turn. */
  readonly #surveys = new Map<string, number>();

  constructor(spans: Span[] = [], othersWork: OthersWork = {}) {
    this.spans = spans;
    this.othersWork = othersWork;
  }

  get hasSeenRepository(): boolean {
    return this.#surveys.size > 0;
  }

  startTurn(): void {
    this.#surveys.clear();
  }

  /** Notes the work of others before a call can write over it. Git runs once a turn; after that, only times are read. */
  async beforeChange(cwd: string, paths: readonly string[], options: GitOptions): Promise<void> {
    const named = paths.slice(0, MAX_NAMED_PATHS);
    for (const top of new Set([...new Set([cwd, ...named.map(dirname)])].map(gitRoot))) {
      if (top === undefined || this.#surveys.has(top)) continue;
      this.#surveys.set(top, Date.now() - CLOCK_TICK_MS);
      await this.#survey(top, options).catch(() => {
        this.othersWork[top] = NO_ID;
      });
    }
    const turnStart = Math.min(...this.#surveys.values());
    await this.#note(paths.filter((path) => (statsOf(path)?.ctimeMs ?? 0) >= turnStart));
  }

  /** Call the result when the call has ended. */
  startChange(): () => void {
    const start = Date.now() - CLOCK_TICK_MS;
    const span: Span = [start, start + LONGEST_SPAN_MS];
    this.spans.push(span);
    return () => {
      const end = Date.now() + 1;
      span[1] = end > span[1] ? start : end;
    };
  }

  /** The files in which a git command would discard a change that is not the session's. Throws when git cannot tell. */
  async othersChangesIn(discard: Discard, options: GitOptions): Promise<string[]> {
    const {folder, pathspecs, loses, mayBeBranch} = discard;
    const top = gitRoot(folder);
    if (top === undefined || !statsOf(folder)) return [];
    const [first = '', ...others] = pathspecs;
    const isBranch = mayBeBranch && (await isRevision(folder, first, options));
    if (isBranch && others.length === 0) return [];
    const {files} = await changedFiles(folder, isBranch ? others : pathspecs, options);
    const lost = isBranch ? 'both' : loses;
    const holdsOthersWork = ({path, committed, staged}: ChangedFile) => {
      if (!this.#wasChangedByCall(path) || this.othersWork[top]) return true;
      const id = this.othersWork[path];
      return id !== undefined && id !== committed && !(lost === 'unstaged' && id === staged);
    };
    return files
      .filter(({isModified, isStaged}) => lost === 'both' || (lost === 'staged' ? isStaged : isModified))
      .filter(holdsOthersWork)
      .map(({path}) => path);
  }

  #wasChangedByCall(path: string): boolean {
    const time = changedAt(path);
    return this.spans.some(([start, end]) => start <= time && time < end);
  }

  async #note(paths: readonly string[]): Promise<void> {
    for (const [count, path] of paths.filter((each) => !this.#wasChangedByCall(each)).entries()) {
      this.othersWork[path] = count < MAX_HASHED_FILES ? await objectId(path) : NO_ID;
    }
  }

  /** When this fails, the repository itself is noted, and every change in it counts as someone else's from then on. */
  async #survey(top: string, options: GitOptions): Promise<void> {
    const {files, hasStash} = await changedFiles(top, [], options);
    const changed = new Set(files.map(({path}) => path));
    // A file that is clean again holds nobody's work, unless that work may come back from the stash.
    for (const path of hasStash ? [] : Object.keys(this.othersWork)) {
      if (!changed.has(path) && gitRoot(dirname(path)) === top) delete this.othersWork[path];
    }
    if (changed.size === 0) delete this.othersWork[top];
    await this.#note([...changed]);
  }
}
