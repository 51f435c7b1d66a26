import {createHash} from 'node:crypto';
import {readFileSync, readlinkSync} from 'node:fs';
import {dirname} from 'node:path';
import {onDisk} from 'hermes/shared';

/** What is at one path. */
export interface Entry {
  /**
   * A `folder` has an entry for everything in it. Something `ignored` or `unsaved` (too large, unreadable or special)
   * exists, but nothing is known of its content. `absent` marks a path that a call named when nothing was there.
   */
  kind: 'file' | 'link' | 'folder' | 'ignored' | 'unsaved' | 'absent';
  mode: number;
  size: number;
  /**
   * The same for as long as the content is. 0 when the file changed too lately for its times to prove that.
   * A folder's stands for the files and links that are held directly in it.
   */
  stamp: number;
  /** The id of a file's content or a link's target, once that has been read. */
  blob?: string | null;
  /** The git objects that hold the content, when the database does not. */
  pack?: string | null;
}

/** By absolute path. */
export type Entries = Map<string, Entry>;

/** The working folder as a scan found it. */
export interface Whole {
  /** Empty when the folder cannot be saved whole. */
  entries: Entries;
  /** The folders whose files and links are as in an earlier state, and so are not among the entries. */
  unchanged: Set<string>;
}

export const bare = (kind: Entry['kind']): Entry => ({kind, mode: 0, size: 0, stamp: 0});

export const hasContent = ({kind}: Entry) => kind === 'file' || kind === 'link';
export const isHeld = (entry: Entry) => hasContent(entry) || entry.kind === 'folder';
export const isUnknown = ({kind}: Entry) => kind === 'ignored' || kind === 'unsaved';

/** One round of MurmurHash3's finalizer. Only the low 32 bits of `value` count. */
function mix(hash: number, value: number): number {
  const spread = Math.imul(hash ^ value, 0x85ebca6b);
  const mixed = Math.imul(spread ^ (spread >>> 13), 0xc2b2ae35);
  return mixed ^ (mixed >>> 16);
}

const joined = (high: number, low: number) => (high >>> 11) * 2 ** 32 + (low >>> 0);

/**
 * A hash of 53 bits, since making and comparing a text for each of many files is slow.
 * Git's index keeps the same facts, so its entries can be given stamps too.
 */
export function stampOf(changedMs: number, modifiedMs: number, inode: number): number {
  const low = mix(mix(mix(1, changedMs), modifiedMs), inode);
  const high = mix(mix(mix(mix(2, inode), modifiedMs), changedMs), changedMs / 2 ** 32);
  return joined(high, low);
}

export function stampOfFolder(files: {name: string; entry: Entry}[]): number {
  let low = 1;
  let high = 2;
  for (const {name, entry} of files) {
    const {stamp, size, mode} = entry;
    if (stamp === 0) return 0;
    for (let at = 0; at < name.length; at++) low = mix(low, name.charCodeAt(at));
    low = mix(mix(mix(low, stamp), size), mode);
    high = mix(mix(high, stamp / 2 ** 32), low);
  }
  return joined(high, low);
}

/** Notes that a file's content cannot be kept. The stamp of its folder then no longer tells what is held there. */
export function markUnsaved(entries: Entries, path: string, file: Entry): void {
  file.kind = 'unsaved';
  const folder = entries.get(dirname(path));
  if (folder) folder.stamp = 0;
}

export const hasSameStamp = (a: Entry, b: Entry) =>
  a.stamp !== 0 && a.stamp === b.stamp && a.size === b.size && a.kind === b.kind;

/** What `entries` say of a path, by its own entry or by that of a folder above it. */
export function entryAt(entries: Entries, path: string): Entry {
  const own = entries.get(path);
  if (own) return own;
  if (dirname(path) === path) return bare('ignored');
  return bare(isUnknown(entryAt(entries, dirname(path))) ? 'ignored' : 'absent');
}

/** The entries of `later` that add information. None replaces saved content, or marks a known path as missing. */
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
