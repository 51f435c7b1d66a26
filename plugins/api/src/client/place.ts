import * as z from 'zod/mini';
import type {Caller} from '../caller.ts';
import type {Database} from '../database.ts';
import {notFound} from '../errors.ts';
import {name} from '../route.ts';
import type {HostTool} from '../runs/host-tools.ts';
import type {ServedProfile, ServedProfiles} from '../served-profiles.ts';

export const place = {documentId: z.optional(name), profile: z.optional(name)};
export type AskedPlace = z.infer<z.ZodMiniObject<typeof place>>;

/** The document and the profile that a request is about. */
export interface Place {
  documentId: string;
  profile: string;
  /** All that the token may use. */
  profiles: string[];
  /** The document's current session. */
  sessionId: string | null;
  hostTools: HostTool[];
  /** Starts the profile, if this is its first use. */
  served(): Promise<ServedProfile>;
}

export interface DocumentSession {
  id: string;
  profile: string;
  document_id: string;
  is_stale: number;
}

/** Hosts' documents, with the profile, the sessions and the tools of each. */
export class Places {
  readonly #db: Database;
  readonly #profiles: ServedProfiles;

  constructor(db: Database, profiles: ServedProfiles) {
    this.#db = db;
    this.#profiles = profiles;
  }

  /** Throws unless the token allows the place. */
  async find(caller: Caller, asked: AskedPlace): Promise<Place> {
    const documentId = caller.document(asked.documentId);
    const document = await this.#db.selectFrom('documents').selectAll().where('id', '=', documentId).executeTakeFirst();
    const usable = this.#profiles.names().filter((profile) => caller.mayUse(profile));
    const preferred = [document?.profile, ...(caller.grant?.profiles ?? [this.#profiles.ownName])];
    const profile = asked.profile?.toLowerCase() ?? preferred.find((name) => name && usable.includes(name));
    if (!profile) throw notFound('profile');
    caller.requireProfile(profile);
    if (!usable.includes(profile)) throw notFound('profile');
    return {
      documentId,
      profile,
      profiles: usable,
      sessionId: document?.profile === profile ? document.session_id : null,
      hostTools: JSON.parse(document?.tools ?? '[]'),
      served: () => this.#profiles.get(profile),
    };
  }

  async update(documentId: string, change: {profile: string; session_id: string | null} | {tools: string}) {
    await this.#db
      .insertInto('documents')
      .values({id: documentId, ...change})
      .onConflict((conflict) => conflict.column('id').doUpdateSet(change))
      .execute();
  }

  /** A session that the token may not see does not exist. */
  async session(caller: Caller, id: string): Promise<DocumentSession> {
    const session = await this.#db.selectFrom('sessions').selectAll().where('id', '=', id).executeTakeFirst();
    if (!session || !caller.maySee(session.profile, session.document_id)) throw notFound('session');
    return session;
  }

  sessions(documentId: string, profile: string): Promise<DocumentSession[]> {
    const all = this.#db.selectFrom('sessions').selectAll().where('document_id', '=', documentId);
    return all.where('profile', '=', profile).execute();
  }

  /** Makes a session that has just read its profile's files the document's current one. */
  async enter({documentId, profile}: Place, id: string): Promise<void> {
    await this.#db.replaceInto('sessions').values({id, profile, document_id: documentId, is_stale: 0}).execute();
    await this.update(documentId, {profile, session_id: id});
  }

  /** Makes the profile's sessions read its files again at their next run. */
  async markStale(profile: string): Promise<void> {
    await this.#db.updateTable('sessions').set({is_stale: 1}).where('profile', '=', profile).execute();
  }
}
