import {mkdirSync, mkdtempSync, rmSync, statfsSync} from 'node:fs';
import {join} from 'node:path';

/** When none will do, the last one's own failure says why. */
function newScratch([place = '', ...others]: string[], bytes: number): string {
  try {
    mkdirSync(place, {recursive: true, mode: 0o700});
    const {bavail, bsize} = statfsSync(place);
    if (others.length === 0 || bavail * bsize > 2 * bytes) return mkdtempSync(join(place, 'hermes-archive-'));
  } catch (error) {
    if (others.length === 0) throw error;
  }
  return newScratch(others, bytes);
}

/** Lends a private folder, in the first of the places that is writable and has ample room for `bytes`. */
export async function withScratch<T>(places: string[], bytes: number, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = newScratch(places, bytes);
  try {
    return await use(folder);
  } finally {
    rmSync(folder, {recursive: true, force: true});
  }
}
