import {homedir} from 'node:os';
import {dirname} from 'node:path';
import {isInside} from '../kit/files.ts';
import {gitRoot} from '../kit/project.ts';
import type {SessionDatabase} from './session-schema.ts';

/** A home that is under git does not make one project of everything in it. */
function repositoryOf(folder: string): string | undefined {
  const top = gitRoot(folder);
  if (top === undefined || top === dirname(top)) return undefined;
  return isInside(homedir(), folder) && isInside(top, homedir()) ? undefined : top;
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
