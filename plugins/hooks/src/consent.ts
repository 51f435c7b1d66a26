import {statSync} from 'node:fs';
import {join} from 'node:path';
import {type PluginApi, readTextIfExists, UsageError, withFileLock, writeFileAtomic} from 'hermes/kit';
import {errorMessage, isObject} from 'hermes/shared';
import type {Hook} from './config.ts';
import {fingerprint, type Place, scriptsOf} from './scripts.ts';

export type ConsentState = 'approved' | 'not approved' | 'changed';

export interface Approval {
  event: string;
  command: string;
  approved_at: string;
  script_mtime_at_approval: string | null;
  /** Absent from the entries that Hermes Agent wrote. */
  sha256?: string;
}

/** The hooks that the user has agreed to, in `shell-hooks-allowlist.json`. */
export class Consent {
  readonly #api: PluginApi;
  readonly #path: string;
  /** In an ephemeral run, these take the place of the file from the first new approval on. */
  #unsaved: Approval[] | undefined;

  constructor(api: PluginApi) {
    this.#api = api;
    this.#path = join(api.profile.home, 'shell-hooks-allowlist.json');
  }

  /** `approval` covers the scripts as they are now, so an edit made while the user decides is not covered. */
  check(hook: Hook, place: Place): {state: ConsentState; approval: Approval} {
    const scripts = scriptsOf(hook, place);
    const approval = {
      event: hook.event,
      // The config may have filled a key into it.
      command: this.#api.mask(hook.command),
      approved_at: new Date().toISOString(),
      script_mtime_at_approval: scripts[0] ? statSync(scripts[0]).mtime.toISOString() : null,
      sha256: fingerprint(hook, scripts),
    };
    const known = this.#read().approvals.find(
      ({event, command}) => event === hook.event && [hook.command, approval.command].includes(command),
    );
    return {state: known ? (covers(known, approval) ? 'approved' : 'changed') : 'not approved', approval};
  }

  async grant(approval: Approval): Promise<void> {
    await this.#change((all) => [
      ...all.filter(({event, command}) => event !== approval.event || command !== approval.command),
      approval,
    ]);
  }

  /** Returns the approvals that it took back. */
  async revoke(which: {event?: string | undefined; command?: string | undefined}): Promise<Approval[]> {
    let revoked: Approval[] = [];
    await this.#change((all) => {
      revoked = all.filter(
        ({event, command}) => event === (which.event ?? event) && command === (which.command ?? command),
      );
      return all.filter((approval) => !revoked.includes(approval));
    });
    return revoked;
  }

  #read(): {approvals: Approval[]} {
    if (this.#unsaved) return {approvals: this.#unsaved};
    try {
      const file = JSON.parse(readTextIfExists(this.#path)?.trim() || '{"approvals": []}');
      if (!Array.isArray(file?.approvals)) throw new Error('it has no "approvals" list');
      return {...file, approvals: file.approvals.filter(isObject)};
    } catch (error) {
      throw new UsageError('invalid_allowlist', `${this.#path} cannot be read: ${errorMessage(error)}`, {
        suggestion: 'Correct it, or delete it and approve the hooks again.',
      });
    }
  }

  async #change(change: (approvals: Approval[]) => Approval[]): Promise<void> {
    if (this.#api.profile.ephemeral) {
      this.#unsaved = change(this.#read().approvals);
      return;
    }
    await withFileLock(this.#path, () => {
      const file = this.#read();
      const text = JSON.stringify({...file, approvals: change(file.approvals)}, null, 2);
      writeFileAtomic(this.#path, `${text}\n`, {mode: 0o600});
    });
  }
}

function covers(known: Approval, now: Approval): boolean {
  if (known.sha256) return known.sha256 === now.sha256;
  if (!now.script_mtime_at_approval) return true;
  // The two programs round a file's time differently.
  return Math.abs(Date.parse(String(known.script_mtime_at_approval)) - Date.parse(now.script_mtime_at_approval)) <= 1;
}
