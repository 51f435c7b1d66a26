import {existsSync, readdirSync, rmSync, statSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {type Profile, withFileLock} from 'hermes/kit';
import {errorCode} from 'hermes/shared';
import {limitsOf} from '../settings.ts';
import {allStores, folderHash, type Location, locationOf, type Use, useOf} from './location.ts';

function bytesOnDisk(path: string): number {
  const stats = statSync(path, {throwIfNoEntry: false});
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return readdirSync(path).reduce((sum, name) => sum + bytesOnDisk(join(path, name)), 0);
}

export const sizeOfStore = ({folder, firstFormat}: Location) => bytesOnDisk(folder) + bytesOnDisk(firstFormat);

/** A folder that the agent may have deleted needs its checkpoints most, and one on an unplugged disk will be back. */
function hasVanished({root, device, inTurn}: Use): boolean {
  if (inTurn || existsSync(root)) return false;
  let above = dirname(root);
  while (!existsSync(above)) above = dirname(above);
  return statSync(above).dev === device;
}

function lastUseOf({use, folder, firstFormat}: Location): number {
  const times = [use, folder, firstFormat].map((path) => statSync(path, {throwIfNoEntry: false})?.mtimeMs);
  return times.find((time) => time !== undefined) ?? 0;
}

/** Deletes the stores of other folders that have vanished or are too old, and then the oldest that do not fit. */
export async function deleteOtherStores(profile: Profile, root: string): Promise<void> {
  const {ageMs, totalBytes} = limitsOf(profile);
  const own = locationOf(profile, folderHash(root));
  const stores = allStores(profile)
    .filter(({folder}) => folder !== own.folder)
    .map((store) => ({store, used: lastUseOf(store)}));
  let room = totalBytes - sizeOfStore(own);
  for (const {store, used} of stores.sort((a, b) => b.used - a.used)) {
    try {
      const use = useOf(store);
      const age = Date.now() - used;
      const size = sizeOfStore(store);
      const mayBeRunning = use?.inTurn && age < 86_400_000;
      if (mayBeRunning || (age <= ageMs && size <= room && !(use && hasVanished(use)))) room -= size;
      else await withFileLock(store.folder, () => deleteStore(store), {timeoutMs: 0});
    } catch (error) {
      // Another process is using it, or deleting it.
      if (!['locked', 'ENOENT'].includes(errorCode(error) ?? '')) throw error;
    }
  }
}

function deleteStore({database, folder, firstFormat}: Location): void {
  // The database goes first, so that a kill leaves no checkpoint whose content is gone.
  for (const path of [database, firstFormat, folder]) rmSync(path, {recursive: true, force: true});
}
