import {existsSync} from 'node:fs';
import {homedir} from 'node:os';
import {dirname, join} from 'node:path';
import {isInside} from '../kit/files.ts';
import type {SessionDatabase} from './session-schema.ts';

/** A home that is under git does not make one project of everything in it. */
function repositoryOf(folder: string): string | undefined {
  for (let top = folder; top !== homedir() && top !== dirname(top); top = dirname(top)) {
    if (existsSync(join(top, '.git'))) return top;
  }
  return undefined;
}

/** The folder, and the others of its git repository in which sessions have worked. */
export async function projectFolders(db: SessionDatabase, folder: string): Promise<string[]> {
  const top = repositoryOf(folder);
  if (!top) return [folder];
  const rows = await db
    .selectFrom('sessions')
    .select('cwd')
    .distinct()
    .where('cwd', '>=', top)
    .where('cwd', '<', `${top}\uffff`)
    .execute();
  return [folder, ...rows.map(({cwd}) => cwd).filter((cwd) => isInside(top, cwd) && repositoryOf(cwd) === top)];
}
