import {lstatSync} from 'node:fs';
import {dirname} from 'node:path';
import type {PluginApi} from 'hermes/kit';
import {isInside, resolveLinks} from 'hermes/shared';
import {type Change, changesBetween} from './folder/changes.ts';
import {bare, type Entries, entryAt, isUnknown} from './folder/entries.ts';
import {leaveOutLargest, Scanner} from './folder/scan.ts';
import {limitsOf} from './settings.ts';
import {deleteOtherStores} from './store/housekeeping.ts';
import {type CheckpointRow, Store} from './store/store.ts';
import {isOfFile, presentStateOf} from './working-folder.ts';

type About = Pick<CheckpointRow, 'label' | 'session_id'>;

/** The checkpoint of one turn in one folder. It is made before the first change, and gains the files that calls name. */
export class TurnCheckpoint {
  readonly root: string;
  readonly #api: PluginApi;
  readonly #about: About;
  #store: Store | undefined;
  #row: CheckpointRow | undefined;
  /** What the checkpoint holds, less the files of the `#unloaded` folders, which only the store knows. */
  #saved: Entries = new Map();
  #unloaded = new Set<string>();
  /** The part of it that calls named. */
  readonly #named: Entries = new Map();
  /** Set when the folder was too large to be saved with all its files. */
  isPartial = false;

  constructor(api: PluginApi, cwd: string, about: About) {
    this.root = resolveLinks(cwd);
    this.#api = api;
    this.#about = about;
  }

  get id(): string | undefined {
    return this.#row?.id;
  }

  /** The files among `paths` that exist and are not saved yet. One that this turn made is no loss. */
  unsavedAmong(paths: string[]): {path: string; fits: boolean}[] {
    const {fileBytes, bytes} = limitsOf(this.#api.profile).named;
    let room = bytes;
    return this.#worthSaving(paths).flatMap((path) => {
      const stats = isUnknown(entryAt(this.#saved, path)) ? statIfPossible(path) : undefined;
      if (!stats?.isFile()) return [];
      const fits = stats.size <= Math.min(fileBytes, room);
      if (fits) room -= stats.size;
      return {path, fits};
    });
  }

  async open(): Promise<Store> {
    this.#store ??= await Store.open(this.#api, this.root);
    return this.#store;
  }

  /** Saves what a call that names `paths` may change. Calls must not overlap. */
  async saveBefore(paths: string[], signal: AbortSignal): Promise<void> {
    const {profile} = this.#api;
    await this.#loadFoldersOf(paths);
    if (this.#row && this.#lacking(paths).length === 0) return;
    const scanner = new Scanner(profile, this.root, signal);
    const store = await this.open();
    await store.locked(async () => {
      this.#row ??= await this.#saveWhole(store, scanner, signal);
      await this.#loadFoldersOf(paths);
      const named = await scanner.named(this.#lacking(paths), this.#saved);
      if (named.size === 0) return;
      leaveOutLargest(named, limitsOf(profile).named.bytes);
      await store.addNamed(this.#row.serial, named, signal);
      for (const [path, entry] of named) for (const known of [this.#named, this.#saved]) known.set(path, entry);
    });
  }

  /** The files that differ from the checkpoint now. With `only`, no others are looked at. */
  async changes(only?: Iterable<string>): Promise<Change[]> {
    const {saved, whole} = only ? {saved: this.#savedFiles(only), whole: new Map()} : await this.#scanAgain();
    const {present} = await presentStateOf(this.#api.profile, this.root, saved, whole);
    return changesBetween(saved, present).filter(isOfFile);
  }

  /** Makes room only now, so that the first change need not wait for that. */
  async close(): Promise<void> {
    const store = this.#store;
    if (!store) return;
    try {
      await store.locked(() => store.prune());
      await store.recordUse(false);
    } finally {
      await store.close();
    }
    await deleteOtherStores(this.#api.profile, this.root);
  }

  async #saveWhole(store: Store, scanner: Scanner, signal: AbortSignal): Promise<CheckpointRow> {
    const {isPartial, ...whole} = await scanner.whole(await store.newestOutline());
    const row = await store.add({...this.#about, origin: 'turn', whole, named: new Map()}, signal);
    await store.recordUse(true);
    this.isPartial = isPartial;
    this.#saved = whole.entries;
    this.#unloaded = whole.unchanged;
    return row;
  }

  async #loadFoldersOf(paths: string[]): Promise<void> {
    const folders = paths.map(dirname).filter((folder) => this.#unloaded.has(folder));
    if (!this.#row || folders.length === 0) return;
    for (const [path, entry] of await (await this.open()).filesIn(this.#row, folders)) this.#saved.set(path, entry);
    for (const folder of folders) this.#unloaded.delete(folder);
  }

  #savedFiles(paths: Iterable<string>): Entries {
    const all = Array.from(paths, (path) => [path, entryAt(this.#saved, path)] as const);
    return new Map(all.filter(([, {kind}]) => kind !== 'folder'));
  }

  /** The saved state and a new scan, both without the files of the folders that are unchanged. */
  async #scanAgain(): Promise<{saved: Entries; whole: Entries}> {
    if (!this.#row || !this.#saved.has(this.root)) return {saved: this.#saved, whole: new Map()};
    const store = await this.open();
    const outline = this.#row.is_whole ? await store.outlineOf(this.#row) : undefined;
    const {entries, unchanged} = await new Scanner(this.#api.profile, this.root).whole(outline);
    return {saved: new Map([...(await store.wholeOf(this.#row, unchanged)), ...this.#named]), whole: entries};
  }

  /** What the checkpoint has yet to learn about these paths. In a folder that it holds, that is what it left out. */
  #lacking(paths: string[]): string[] {
    const wanted = this.#worthSaving(paths);
    const lacking = wanted.filter((path) => isUnknown(this.#saved.get(path) ?? bare('ignored')));
    const folders = wanted.filter((path) => this.#saved.get(path)?.kind === 'folder');
    if (folders.length === 0) return lacking;
    for (const [path, entry] of this.#saved) {
      if (isUnknown(entry) && folders.some((folder) => path.startsWith(`${folder}/`))) lacking.push(path);
    }
    return lacking;
  }

  /** A temporary file outside the working folder is nobody's work. */
  #worthSaving(paths: string[]): string[] {
    if (paths.length === 0) return paths;
    const temporary = resolveLinks(this.#api.profile.env('TMPDIR') ?? '/tmp');
    return paths.filter((path) => isInside(this.root, path) || !isInside(temporary, path));
  }
}

function statIfPossible(path: string) {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
