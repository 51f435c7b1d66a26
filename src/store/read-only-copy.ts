import {existsSync} from 'node:fs';
import type {Kysely} from 'kysely';
import type {DatabaseOptions} from '../kit/database.ts';
import {unchangeable} from '../kit/ephemeral.ts';
import {withSnapshot} from './snapshot.ts';
import {connect, IN_MEMORY} from './sqlite-binding.ts';
import {Driver, kyselyOver} from './sqlite-driver.ts';
import {readOnlyConnection} from './stand-in.ts';

/** A database of the home as an ephemeral run sees it. Even to read the file itself, SQLite would write beside it. */
export async function openReadOnlyCopy<Schema>(options: DatabaseOptions): Promise<Kysely<Schema>> {
  const {path} = options;
  const source = existsSync(path) ? await withSnapshot(path, async (sqlite) => sqlite.serialize()) : IN_MEMORY;
  const connection = await readOnlyConnection(connect(source), options, unchangeable(path));
  return kyselyOver(new Driver(connection)) as Kysely<Schema>;
}
