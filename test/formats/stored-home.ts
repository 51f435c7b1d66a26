import {createHash} from 'node:crypto';
import {chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import Sqlite from 'better-sqlite3';
import {modelServer, ROOT, sandbox} from '../support/sandbox.ts';

/** Files that a release wrote, with each database as a dump. Users have such files, so never edit them. */
export const RELEASE = join(ROOT, 'test/formats/release-1');

const [ACCOUNT, PROJECT] = ['/home/ada', '/home/ada/project'];
const storeOf = (folder) => `${createHash('sha256').update(folder).digest('hex').slice(0, 16)}.git`;

function unpack(box, name) {
  const source = join(RELEASE, 'home', name);
  const target = join(box.home, name.replace(storeOf(PROJECT), storeOf(box.work)));
  mkdirSync(dirname(target), {recursive: true});
  if (/\.gz$|\.git\/(objects|index)/.test(name)) return copyFileSync(source, target);
  const text = readFileSync(source, 'utf8').replaceAll(PROJECT, box.work).replaceAll(ACCOUNT, box.folder);
  if (!name.endsWith('.db.sql')) return writeFileSync(target, text, {mode: 0o600});
  const database = target.slice(0, -'.sql'.length);
  // A dump restores a full-text index by writing to the schema.
  new Sqlite(database).unsafeMode().exec(`pragma synchronous = off; ${text}`).close();
  chmodSync(database, 0o600);
}

/** A sandbox with the stored home and a scripted model. It is on the default profile and board, unless `asLeft`. */
export async function storedHome({script = () => 'Noted.', asLeft = false} = {}) {
  const box = sandbox();
  for (const name of readdirSync(join(RELEASE, 'home'), {recursive: true})) {
    const isChoice = name === 'active_profile' || name === join('kanban', 'current');
    if (statSync(join(RELEASE, 'home', name)).isFile() && (asLeft || !isChoice)) unpack(box, name);
  }
  chmodSync(box.write(join(box.folder, 'guard.sh'), readFileSync(join(RELEASE, 'guard.sh'))), 0o755);
  box.write('notes.txt', 'second draft\n');
  const server = await modelServer(script);
  Object.assign(box.env, {MODEL_URL: server.url, TZ: 'UTC'});
  return {box, server};
}
