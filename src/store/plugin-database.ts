import type {CopyDatabase, OpenDatabase} from '../kit/database.ts';
import type {Profile} from '../kit/profile.ts';
import {databaseSettings} from './settings.ts';

/** How plugins open their own databases: in the profile's journal mode, with SQLite loaded on first use. */
export function databaseOpener(profile: () => Profile): OpenDatabase {
  return async (options) => {
    const {openDatabase} = await import('./database.ts');
    return openDatabase({...options, journalMode: options.journalMode ?? profile().get(databaseSettings.journalMode)});
  };
}

export const copyDatabase: CopyDatabase = async (from, to) =>
  (await import('./copy-database.ts')).copyDatabase(from, to);
