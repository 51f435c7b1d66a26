import {accessSync, constants, existsSync, statfsSync} from 'node:fs';
import {dirname} from 'node:path';
import {errorCode} from '../protocol/errors.ts';

/** A failed write gives back the space that it took, so a full disk rarely shows none at all. */
const NEARLY_FULL_BYTES = 1024 * 1024;

/**
 * The system's error code for what keeps `path` from being written, if anything does. SQLite and
 * Node's recursive `mkdir` both hide that code behind one of their own.
 */
export function obstacleTo(path: string): string | undefined {
  let folder = dirname(path);
  while (!existsSync(folder) && dirname(folder) !== folder) folder = dirname(folder);
  try {
    accessSync(folder, constants.W_OK);
    if (existsSync(path)) accessSync(path, constants.W_OK);
    const {bavail, bsize, files, ffree} = statfsSync(folder);
    return bavail * bsize < NEARLY_FULL_BYTES || (files > 0 && ffree === 0) ? 'ENOSPC' : undefined;
  } catch (error) {
    return errorCode(error);
  }
}
