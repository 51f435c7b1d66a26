import {statSync} from 'node:fs';
import {join} from 'node:path';
import {type Profile, withFileLock} from 'hermes/kit';
import type {ProviderError} from 'hermes/shared';
import {formatDuration, jsonCache} from 'hermes/shared';
import {settings} from './settings.ts';

export interface Cooldown {
  /** Both in milliseconds since 1970. */
  since: number;
  until: number;
  /** The kind of failure. */
  code: string;
  /** Failures in a row. */
  failures: number;
}

const DAY_MS = 86_400_000;
const MOST_DOUBLINGS = 4;

/** Which models failed lately, shared by the profile's processes. It is only advice, so its own failures pass. */
export class Cooldowns {
  readonly #profile: Profile;
  readonly #path: string;

  constructor(profile: Profile) {
    this.#profile = profile;
    this.#path = join(profile.stateHome, 'cache', 'cooldowns.json');
  }

  read(): Map<string, Cooldown> {
    try {
      const entries = Object.entries(jsonCache(this.#path).read() as Record<string, Cooldown>);
      if (entries.length === 0) return new Map();
      // A new key or address deserves a try at once.
      const {configPath, envPath} = this.#profile;
      const editedAt = Math.max(
        ...[configPath, envPath].map((path) => statSync(path, {throwIfNoEntry: false})?.mtimeMs ?? 0),
      );
      return new Map(
        entries.filter(([, {since, until}]) => since >= editedAt && Math.abs(until - Date.now()) <= DAY_MS),
      );
    } catch {
      return new Map();
    }
  }

  start(identity: string, {code, retryAfterMs}: ProviderError): Promise<void> {
    const firstMs = this.#profile.get(settings.cooldown) * 1000;
    return this.#change((all) => {
      const earlier = all.get(identity);
      // Workers that fail together have met one failure.
      const failures = earlier && earlier.until > Date.now() ? earlier.failures : (earlier?.failures ?? 0) + 1;
      const doublings = code === 'quota' ? MOST_DOUBLINGS : Math.min(failures - 1, MOST_DOUBLINGS);
      all.set(identity, {
        since: Date.now(),
        until: Date.now() + Math.min(retryAfterMs ?? firstMs * 2 ** doublings, DAY_MS),
        code,
        failures,
      });
    });
  }

  end(identity: string): Promise<void> {
    return this.#change((all) => all.delete(identity));
  }

  async #change(change: (all: Map<string, Cooldown>) => void): Promise<void> {
    const write = () => {
      const all = this.read();
      change(all);
      jsonCache(this.#path).write(Object.fromEntries(all));
    };
    await withFileLock(this.#path, write, {timeoutMs: 1000}).catch(() => {});
  }
}

export function describeCooldown({until, code}: Cooldown): string {
  const seconds = Math.ceil((until - Date.now()) / 1000);
  const left = formatDuration(seconds * 1000);
  return `cooling down for ${left} more (${code.replace('_', ' ')})`;
}

/** A model that the user chose has the same name as the entry that names it. */
export const identityOfModel = ({provider, name}: {provider: string; name: string}) => `${provider}/${name}`;
