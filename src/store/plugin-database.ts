import {isAbsolute} from 'node:path';
import type {CopyDatabase, OpenDatabase} from '../kit/database.ts';
import {isInside} from '../kit/files.ts';
import type {Profile} from '../kit/profile.ts';
import {databaseSettings} from './settings.ts';

const isOffLimits = (profile: Profile, path: string) =>
  isAbsolute(path) && isInside(profile.root, path) && !isInside(profile.stateHome, path);

/**
 * How plugins open their own databases: in the profile's journal mode, with SQLite loaded on first use.
 * A caller that names the mode may be mending a broken config, so the profile is then left unopened.
 */
export function databaseOpener(profile: () => Profile, isEphemeral = () => profile().ephemeral): OpenDatabase {
  return async (options) => {
    if (isEphemeral() && isOffLimits(profile(), options.path))
      return (await import('./read-only-copy.ts')).openReadOnlyCopy(options);
    const {openDatabase} = await import('./database.ts');
    return openDatabase({...options, journalMode: options.journalMode ?? profile().get(databaseSettings.journalMode)});
  };
}

export const copyDatabase: CopyDatabase = async (from, to) =>
  (await import('./copy-database.ts')).copyDatabase(from, to);
