import {HermesError, type Host, type PluginApi} from 'hermes/kit';
import {notFound} from './errors.ts';
import {SessionPool} from './session-pool.ts';
import {settings} from './settings.ts';

/** One profile's runtime, and the sessions that the server has open in it. */
export interface ServedProfile {
  api: PluginApi;
  sessions: SessionPool;
}

/** The profiles that one server runs, each started on first use. */
export class ServedProfiles {
  /** The profile that the server itself runs in. */
  readonly ownName: string;
  readonly #host: Host;
  readonly #started = new Map<string, Promise<ServedProfile>>();

  constructor(host: Host) {
    this.#host = host;
    this.ownName = host.location.name;
  }

  names(): string[] {
    return this.#host.profiles();
  }

  get(name: string): Promise<ServedProfile> {
    if (!this.names().includes(name)) throw notFound('profile');
    let served = this.#started.get(name);
    if (!served) {
      served = this.#start(name);
      served.catch(() => this.#started.delete(name));
      this.#started.set(name, served);
    }
    return served;
  }

  /** Lets go of a profile, so that its folder can move. */
  async drop(name: string): Promise<void> {
    const served = await this.#started.get(name)?.catch(() => undefined);
    if (served?.sessions.isInUse || name === this.ownName) {
      throw new HermesError('profile_in_use', `The profile ${name} has a run, or is the one that this server runs in.`);
    }
    this.#started.delete(name);
    await served?.sessions.close();
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#started.values()].map(async (served) => (await served).sessions.close()));
  }

  async #start(name: string): Promise<ServedProfile> {
    const [api, own] = [await this.#host.api(name), await this.#host.api()];
    const sessions = new SessionPool(api, own.profile.get(settings.idleSeconds), ({text}) => {
      // Only the server's own profile has a terminal to warn on.
      if (name !== this.ownName) own.warn(`${name}: ${text}`);
    });
    return {api, sessions};
  }
}
