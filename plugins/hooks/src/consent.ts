import {statSync} from 'node:fs';
import {join} from 'node:path';
import type {PluginApi} from 'hermes/kit';
import {isObject, jsonFile, objectOrEmpty} from 'hermes/shared';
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
  readonly #file;
  /** In an ephemeral run, these take the place of the file from the first new approval on. */
  #unsaved: Approval[] | undefined;

  constructor(api: PluginApi) {
    this.#api = api;
    this.#file = jsonFile(join(api.profile.home, 'shell-hooks-allowlist.json'), {
      parse: parseAllowlist,
      damaged: {
        code: 'invalid_allowlist',
        suggestion: 'Correct it, or delete it and approve the hooks again.',
        isUsage: true,
      },
      mode: 0o600,
    });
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
    const known = this.#approvals().find(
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

  #approvals(): Approval[] {
    return this.#unsaved ?? this.#file.read().approvals;
  }

  async #change(change: (approvals: Approval[]) => Approval[]): Promise<void> {
    if (this.#api.profile.ephemeral) this.#unsaved = change(this.#approvals());
    else await this.#file.change((file) => ({...file, approvals: change(file.approvals)}));
  }
}

function parseAllowlist(data: unknown = {approvals: []}): {approvals: Approval[]} {
  const file = objectOrEmpty(data);
  if (!Array.isArray(file.approvals)) throw new Error('it has no "approvals" list');
  return {...file, approvals: (file.approvals as Approval[]).filter(isObject)};
}

function covers(known: Approval, now: Approval): boolean {
  if (known.sha256) return known.sha256 === now.sha256;
  if (!now.script_mtime_at_approval) return true;
  // The two programs round a file's time differently.
  return Math.abs(Date.parse(String(known.script_mtime_at_approval)) - Date.parse(now.script_mtime_at_approval)) <= 1;
}
