import type {Kysely} from 'kysely';
import type {DatabaseOptions} from '../kit/database.ts';
import {openConnection} from './open-connection.ts';
import {Driver, kyselyOver} from './sqlite-driver.ts';

/** See `OpenDatabase`. */
export async function openDatabase<Schema>(options: DatabaseOptions): Promise<Kysely<Schema>> {
  const driver = await openConnection(options).then(
    (connection) => new Driver(connection),
    async (error) => (await import('./stand-in.ts')).driverWhileUnwritable(options, error),
  );
  const db = kyselyOver(driver);
  // Kysely closes only a connection that it has used.
  await db.connection().execute(async () => {});
  return db as Kysely<Schema>;
}
