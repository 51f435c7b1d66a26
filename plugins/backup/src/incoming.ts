import {existsSync, mkdirSync, renameSync, rmSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {UsageError} from 'hermes/kit';
import {DATABASE_LOGS, isDatabaseName, onDisk, statIfThere} from 'hermes/shared';
import {isLeftOut, isOfBoards, pathInHome, SHARED} from './contents.ts';
import {type Home, isDamage} from './home.ts';
import type {Manifest} from './manifest.ts';
import {unpackZip} from './zip.ts';

const MARKS_A_HOME = /^(config\.yaml|\.env|SOUL\.md|(sessions|state|kanban)\.db|(memories|skills|profiles)\/.*)$/;

/** Hermes Agent's own database is never ours to change. */
export const isAgentState = (name: string) => /^(profiles\/[^/]+\/)?state\.db$/.test(name);

/** An archive, unpacked beside the home and reduced to what belongs in it. */
export interface Incoming {
  folder: string;
  names: string[];
  manifest: Manifest | undefined;
  warnings: string[];
}

export async function unpackBackup(home: Home, path: string, scratch: string): Promise<Incoming> {
  const {location} = home;
  const unpacked = join(scratch, 'unpacked');
  mkdirSync(unpacked);
  const {files, links, manifest} = await unpackZip(path, unpacked, home.signal);
  const isHome = (names: string[]) => manifest !== undefined || names.some((name) => MARKS_A_HOME.test(name));
  // People zip the folder itself as often as its contents.
  const wrapper = isHome(files) ? '' : (files[0]?.match(/^[^/]+\//)?.[0] ?? '');
  const unwrap = (names: string[]) =>
    names.filter((name) => name.startsWith(wrapper)).map((name) => name.slice(wrapper.length));
  if (!isHome(unwrap(files))) throw new UsageError('bad_archive', `${path} is not a backup of a Hermes home.`);

  const folder = join(unpacked, wrapper);
  const warnings = new Set(
    unwrap(links)
      .filter((name) => !isLeftOut(name))
      .map((name) => `${name} is a link in the archive, and is left out.`),
  );
  const names: string[] = [];
  const isNamed = location.home !== location.root;
  for (const given of unwrap(files).filter((name) => !isLeftOut(name))) {
    const name = isNamed && isOfBoards(given) ? SHARED + given : given;
    const exists = statIfThere(pathInHome(location, name)) !== undefined;
    if (isNamed && /^(profiles\/|active_profile$)/.test(name)) {
      warnings.add('The other profiles in the archive are left out. `hermes -p default import` restores them.');
    } else if (exists && name.startsWith(SHARED)) {
      if (isDatabaseName(name)) warnings.add(boardStays(pathInHome(location, name)));
      rmSync(onDisk(join(folder, given)));
    } else if (!(exists && isAgentState(name))) {
      if (isDatabaseName(name)) await foldLogs(home, join(folder, given), join(scratch, 'folded'));
      mkdirSync(onDisk(dirname(join(folder, name))), {recursive: true});
      if (name !== given) renameSync(onDisk(join(folder, given)), onDisk(join(folder, name)));
      names.push(name);
    }
  }
  return {folder, names, manifest, warnings: [...warnings]};
}

const boardStays = (path: string) =>
  `The board ${path} stays as it is, since all profiles share it. To get the archive's, move it away and import again.`;

/** A home that was zipped by hand while in use has its latest changes in a log. */
async function foldLogs(home: Home, database: string, spare: string): Promise<void> {
  if (!DATABASE_LOGS.some((log) => existsSync(database + log))) return;
  try {
    await home.copyDatabase(database, spare);
    renameSync(spare, database);
  } catch (error) {
    if (!isDamage(error)) throw error;
  }
  for (const file of [spare, ...DATABASE_LOGS.map((log) => database + log)]) rmSync(file, {force: true});
}
