import {existsSync, readdirSync, statSync} from 'node:fs';
import {join} from 'node:path';
import {TimeZone, timeZoneOf} from 'hermes/shared';
import {type Home, snapshotFolder} from './home.ts';
import {readManifest} from './zip.ts';

// How archives are named, and which of them is the newest. A name's time never decides that: zones differ,
// and clocks get corrected.

export interface Archive {
  name: string;
  path: string;
  bytes: number;
  order: number;
}

const backupPrefix = ({location: {name}}: Home) => (name === 'default' ? 'hermes-backup-' : `hermes-backup-${name}-`);

/** The archives in a folder whose names fit, the last made first. */
async function listArchives(folder: string, pattern: RegExp): Promise<Archive[]> {
  const archives: Archive[] = [];
  for (const file of existsSync(folder) ? readdirSync(folder).filter((each) => pattern.test(each)) : []) {
    const path = join(folder, file);
    const stats = statSync(path, {throwIfNoEntry: false});
    if (!stats?.isFile()) continue;
    const order = (await readManifest(path))?.order ?? stats.mtimeMs;
    archives.push({name: file.slice(0, -'.zip'.length), path, bytes: stats.size, order});
  }
  return archives.sort((a, b) => b.order - a.order);
}

export const listSnapshots = (home: Home) => listArchives(snapshotFolder(home), /\.zip$/);

/** The profile's backups in a folder, without those that the user named. */
export const listBackups = (home: Home, folder: string) =>
  listArchives(folder, new RegExp(`^${backupPrefix(home)}\\d{8}-\\d{6}(-\\d+)?\\.zip$`));

/** Where a new archive goes, and its place among the others. */
export type NewArchive = Pick<Archive, 'path' | 'order'>;

function timestamp(home: Home): string {
  const inZone = (zone: TimeZone) => zone.format(Date.now(), 'second').replace(/[-:]/g, '').replace(' ', '-');
  try {
    return inZone(timeZoneOf(home.profile()));
  } catch {
    // A home with a broken configuration can be saved and restored too.
    return inZone(new TimeZone());
  }
}

function after([newest]: Archive[], stem: string): NewArchive {
  let path = `${stem}.zip`;
  for (let number = 2; existsSync(path); number++) path = `${stem}-${number}.zip`;
  return {path, order: Math.max(Date.now(), (newest?.order ?? 0) + 1)};
}

export async function nextBackup(home: Home, folder: string): Promise<NewArchive> {
  return after(await listBackups(home, folder), join(folder, backupPrefix(home) + timestamp(home)));
}

export async function nextSnapshot(home: Home, label = ''): Promise<NewArchive> {
  const name = [timestamp(home), label.replace(/[^\p{L}\p{N}]+/gu, '-').slice(0, 40)].filter(Boolean).join('-');
  return after(await listSnapshots(home), join(snapshotFolder(home), name));
}
