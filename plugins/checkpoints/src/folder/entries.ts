import {createHash} from 'node:crypto';
import {readFileSync, readlinkSync} from 'node:fs';
import {dirname} from 'node:path';
import {onDisk} from './names.ts';

/** What is at one path. */
export interface Entry {
  /**
   * A `folder` has an entry for everything in it. Something `ignored` or `unsaved` (too large, unreadable or special)
   * exists, but nothing is known of its content. `absent` marks a path that a call named when nothing was there.
   */
  kind: 'file' | 'link' | 'folder' | 'ignored' | 'unsaved' | 'absent';
  mode: number;
  size: number;
  /** The same for as long as the content is. Empty when the file changed too lately for its times to prove that. */
  stamp: string;
  /** The id of a file's content or a link's target, once that has been read. */
  blob?: string | null;
  /** The git objects that hold the content, when the database does not. */
  pack?: string | null;
}

/** By absolute path. */
export type Entries = Map<string, Entry>;

export const bare = (kind: Entry['kind']): Entry => ({kind, mode: 0, size: 0, stamp: ''});

export const hasContent = ({kind}: Entry) => kind === 'file' || kind === 'link';
export const isHeld = (entry: Entry) => hasContent(entry) || entry.kind === 'folder';
export const isUnknown = ({kind}: Entry) => kind === 'ignored' || kind === 'unsaved';

/** Git's index keeps the same facts, so its entries can be given stamps too. */
export const stampOf = (changedMs: number, modifiedMs: number, inode: number) =>
  `${Math.floor(changedMs)} ${Math.floor(modifiedMs)} ${inode % 2 ** 32}`;

export const hasSameStamp = (a: Entry, b: Entry) =>
  a.stamp !== '' && a.stamp === b.stamp && a.size === b.size && a.kind === b.kind;

/** What `entries` say of a path, by its own entry or by that of a folder above it. */
export function entryAt(entries: Entries, path: string): Entry {
  const own = entries.get(path);
  if (own) return own;
  if (dirname(path) === path) return bare('ignored');
  return bare(isUnknown(entryAt(entries, dirname(path))) ? 'ignored' : 'absent');
}

/** Those of `later` that tell something new. They never replace what is held, nor deny that something existed. */
export function newsIn(entries: Entries, later: Iterable<[string, Entry]>): Entries {
  const isNews = ([path, entry]: [string, Entry]) =>
    entry.kind === 'absent' ? !entries.has(path) : isUnknown(entryAt(entries, path));
  return new Map([...later].filter(isNews));
}

export function readContent(path: string, {kind}: Entry): Buffer {
  return kind === 'link' ? readlinkSync(onDisk(path), 'buffer') : readFileSync(onDisk(path));
}

/** The id that git gives the same bytes. */
export const blobOf = (content: Buffer) =>
  createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');
