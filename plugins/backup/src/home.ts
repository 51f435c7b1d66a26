import {accessSync, constants, mkdirSync, statfsSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {type Host, type PluginList, withScratch} from 'hermes/kit';
import {errorCode, sweepScratch} from 'hermes/shared';
import {HIDDEN_SCRATCH} from './zip.ts';

/** The profile that is saved or restored, as a command or a chat has it. */
export interface Home extends Pick<Host, 'location' | 'profile' | 'openDatabase' | 'copyDatabase'> {
  plugins: PluginList;
  signal?: AbortSignal | undefined;
}

export const homeOf = (host: Host, plugins: PluginList, signal: AbortSignal): Home => ({
  location: host.location,
  profile: () => host.profile(),
  openDatabase: host.openDatabase,
  copyDatabase: host.copyDatabase,
  plugins,
  signal,
});

export const snapshotFolder = ({location}: Home) => join(location.home, 'snapshots');

export const sqliteCode = (error: unknown) => errorCode((error as Error).cause) ?? '';
export const isDamage = (error: unknown) => /^SQLITE_(NOTADB|CORRUPT)/.test(sqliteCode(error));

const SCRATCH = 'hermes-archive-';
/** Even a scratch folder that stays empty takes a few blocks. */
const LEAST_ROOM = 64 * 1024;

function hasRoom(place: string, bytes: number): boolean {
  try {
    mkdirSync(place, {recursive: true, mode: 0o700});
    accessSync(place, constants.W_OK);
    const {bavail, bsize} = statfsSync(place);
    return bavail * bsize > 2 * bytes + LEAST_ROOM;
  } catch {
    return false;
  }
}

/**
 * Lends a folder with ample room for `bytes`: in the home if it can be, else among the temporary files, else in
 * `lastResort`. A home that is full or read-only is the one most in need of a backup.
 */
export async function withRoom<T>(
  home: Home,
  {bytes = 0, lastResort = tmpdir()},
  use: (folder: string) => Promise<T>,
): Promise<T> {
  const usual = [join(home.location.home, 'cache'), tmpdir()];
  for (const place of usual) sweepScratch(place, SCRATCH);
  sweepScratch(snapshotFolder(home), HIDDEN_SCRATCH);
  const place = usual.find((each) => hasRoom(each, bytes)) ?? lastResort;
  return withScratch(place, usual.includes(place) ? SCRATCH : HIDDEN_SCRATCH, use);
}
