import {existsSync, statfsSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {HermesError} from '../../protocol/errors.ts';
import {formatBytes} from '../amounts.ts';
import type {Profile} from '../profile.ts';

export interface FetchOptions {
  signal: AbortSignal;
  onProgress(received: number, total: number | undefined): void;
  /** Tells the user of a wait, or of a new stage of the work. */
  report(text: string): void;
}

/** Something that is fetched on first use. Describing one touches neither the disk nor the network. */
export interface Download {
  /** What it is and where it comes from, in words for the user. */
  readonly label: string;
  /** Where it is, or will be. */
  readonly path: string;
  /** Roughly how large it is, where that is known without asking a server. */
  readonly bytes?: number | undefined;
  isPresent(): boolean;
  /** The bytes still to fetch, when known. It may ask the server, and throws if the download could not succeed. */
  size(options: Omit<FetchOptions, 'onProgress'>): Promise<number | undefined>;
  /** Asks nobody, so call `obtain` instead. No two run at once for one path. */
  fetch(options: FetchOptions): Promise<void>;
}

/** All profiles share it. */
export const downloadsFolder = ({root}: Pick<Profile, 'root'>) => join(root, 'downloads');

/** Throws unless the disk that will hold `path` has room. `what` is the subject of the message. */
export function requireRoom(what: string, path: string, needed: number): void {
  let folder = dirname(path);
  while (!existsSync(folder)) folder = dirname(folder);
  const {bavail, bsize} = statfsSync(folder);
  if (bavail * bsize >= needed) return;
  const message = `${what} needs ${formatBytes(needed)} of disk, and ${formatBytes(bavail * bsize)} is free.`;
  throw new HermesError('disk_full', message, {suggestion: `Make room on the disk that holds ${folder}.`});
}
