import {lstatSync} from 'node:fs';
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
  #saved: Entries = new Map();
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
    if (this.#row && this.#lacking(paths).length === 0) return;
    const scanner = new Scanner(profile, this.root, signal);
    const store = await this.open();
    await store.locked(async () => {
      this.#row ??= await this.#saveWhole(store, scanner, signal);
      const named = await scanner.named(this.#lacking(paths), this.#saved);
      if (named.size === 0) return;
      leaveOutLargest(named, limitsOf(profile).named.bytes);
      await store.addNamed(this.#row.serial, named, signal);
      for (const [path, entry] of named) this.#saved.set(path, entry);
    });
  }

  /** The files that differ from the checkpoint now. With `only`, no others are looked at. */
  async changes(only?: Iterable<string>): Promise<Change[]> {
    const saved = only ? new Map(Array.from(only, (path) => [path, entryAt(this.#saved, path)])) : this.#saved;
    const {present} = await presentStateOf(this.#api.profile, this.root, saved);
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
    const whole = await scanner.whole();
    this.isPartial = leaveOutLargest(whole, limitsOf(this.#api.profile).whole.bytes) || whole.size === 0;
    const row = await store.add({...this.#about, origin: 'turn', whole, named: new Map()}, signal);
    await store.recordUse(true);
    this.#saved = whole;
    return row;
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
