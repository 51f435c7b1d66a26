import type {Database} from '../database.ts';
import type {RunRequest} from '../runs/runs.ts';
import type {ServedProfiles} from '../served-profiles.ts';

/** How a run goes on in the session that a client names, by its id or by a name of the client's own. */
export async function continuing(
  {db, profiles}: {db: Database; profiles: ServedProfiles},
  profile: string,
  name: string | null | undefined,
): Promise<Pick<RunRequest, 'sessionId' | 'prepare'>> {
  if (!name) return {};
  const named = db
    .selectFrom('conversations')
    .select('session_id')
    .where('profile', '=', profile)
    .where('name', '=', name);
  const session = await (await profiles.get(profile)).sessions.find(
    (await named.executeTakeFirst())?.session_id ?? name,
  );
  if (session) return {sessionId: session.id};
  return {prepare: ({id}) => db.replaceInto('conversations').values({profile, name, session_id: id}).execute()};
}
