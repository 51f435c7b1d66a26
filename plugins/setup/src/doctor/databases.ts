import {closeSync, existsSync, readdirSync, readSync} from 'node:fs';
import {join, relative} from 'node:path';
import {type Check, type DatabaseFile, type Finding, HermesError, type Host} from 'hermes/kit';
import {errorCode, errorMessage, isInside, openFile} from 'hermes/shared';
import {type Kysely, sql} from 'kysely';
import {ok} from './check.ts';

/** Hermes Agent's sessions, which Hermes never opens for writing. */
const FOREIGN = 'state.db';

/** Opening a database sets its journal mode, so it is given the one that its header has. */
function journalModeOf(path: string): 'wal' | 'delete' {
  const header = Buffer.alloc(20);
  const file = openFile(path);
  readSync(file, header);
  closeSync(file);
  return header[18] === 2 ? 'wal' : 'delete';
}

async function checkFormat(db: Kysely<unknown>, {path, migrations: {length: known}}: DatabaseFile): Promise<void> {
  const {rows} = await sql<{user_version: number}>`pragma user_version`.execute(db);
  const format = rows[0]?.user_version ?? 0;
  if (known === 0 || format <= known) return;
  const message = `${path} has format ${format}, from a newer Hermes; this one reads up to format ${known}.`;
  throw new HermesError('database_too_new', message, {suggestion: 'Upgrade Hermes.'});
}

/** The first damage, if there is any. Throws for a sound file that its owner cannot use. */
async function inspect(host: Host, file: DatabaseFile): Promise<string | undefined> {
  const db = await host.openDatabase({...file, migrations: [], journalMode: journalModeOf(file.path)});
  try {
    const {rows} = await sql<{quick_check: string}>`pragma quick_check(1)`.execute(db);
    // SQLite heads its report with the line "*** in database main ***".
    if (rows[0]?.quick_check !== 'ok') return rows[0]?.quick_check.replace(/^\*{3}.*\n/, '');
    await checkFormat(db, file);
    await file.check?.(db);
    return undefined;
  } finally {
    await db.destroy();
  }
}

async function examine(host: Host, file: DatabaseFile): Promise<Finding> {
  const damage = await inspect(host, file).catch((error) => {
    if (/^SQLITE_(CORRUPT|NOTADB)/.test(errorCode(error) ?? '')) return errorMessage(error);
    throw error;
  });
  if (!damage) return ok('No damage found.');
  const remedy = `Restore ${file.path} from a backup, or move it away to start anew.`;
  return {status: 'failed', message: `It is damaged: ${damage}`, remedy};
}

/** For the databases at the top of the home, and those that plugins added. */
export function databaseChecks(host: Host, added: readonly DatabaseFile[]): Check[] {
  const {home, root} = host.location;
  const names = existsSync(home) ? readdirSync(home).filter((name) => name.endsWith('.db') && name !== FOREIGN) : [];
  const listSessions = async () => (await host.runtime()).request('session.list', {limit: 1});
  const files: DatabaseFile[] = [
    ...names.map((name) => ({path: join(home, name), migrations: []})),
    {path: join(home, 'sessions.db'), migrations: [], check: listSessions},
    ...added,
  ];
  const nameOf = (path: string) => {
    const folder = [home, root].find((folder) => isInside(folder, path));
    return folder ? relative(folder, path) : path;
  };
  // An owner's account of a file replaces the bare one.
  return [...new Map(files.map((file) => [file.path, file])).values()]
    .filter(({path}) => existsSync(path))
    .map((file) => ({name: nameOf(file.path), run: () => examine(host, file)}));
}
