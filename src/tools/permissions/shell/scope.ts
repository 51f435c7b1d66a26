import type {Environment} from '../../../kit/profile.ts';
import {ANYTHING, isKnown, isLocal, OWN_JOB, SOME_NAME} from './argument.ts';

const MAX_FOLDERS = 8;
const MAX_VALUE_LENGTH = 65_536;
const NUMERIC = /^([?$#]|RANDOM|SECONDS|LINENO|E?UID|PPID|BASHPID|EPOCHSECONDS)$/;
const SET_BY_SHELL = /^(BASH|OSTYPE$|MACHTYPE$|HOST|OPT|REPLY$|[^a-zA-Z])/;

/** What is known of a shell at one point of a script. */
export class Scope {
  /** Every folder that it may be in. */
  folders: readonly string[];
  /** Its positional parameters from `$1` on, when they are known. */
  parameters: readonly string[] | undefined;
  /** A `cd` to a folder that is not there may have failed, with nothing to stop what follows. */
  mayBeLost = false;
  /** What a variable without a value stands for. */
  unset = ANYTHING;
  readonly env: Environment;
  #variables = new Map<string, string>();

  constructor(folders: readonly string[], env: Environment) {
    this.folders = folders;
    this.env = env;
  }

  get size(): number {
    return this.#variables.size;
  }

  get(name: string): string {
    if (/^[1-9]$/.test(name)) return this.parameters?.[Number(name) - 1] ?? (this.#countsParameters ? '' : ANYTHING);
    if (name === '@' || name === '*') return this.parameters?.join(' ') ?? ANYTHING;
    if (name === '!') return OWN_JOB;
    if (NUMERIC.test(name)) return SOME_NAME;
    const assigned = this.#variables.get(name);
    if (assigned !== undefined) return assigned;
    if (name === 'PWD') return this.folders.length === 1 ? (this.folders[0] ?? ANYTHING) : ANYTHING;
    return (
      (Object.hasOwn(this.env, name) ? this.env[name] : undefined) ?? (SET_BY_SHELL.test(name) ? ANYTHING : this.unset)
    );
  }

  /** An unknown parameter may turn out to be several. */
  get #countsParameters(): boolean {
    return this.parameters?.every(isKnown) ?? false;
  }

  isSet(name: string): boolean {
    if (/^[1-9]$/.test(name) && this.#countsParameters) return Number(name) <= (this.parameters?.length ?? 0);
    return this.#variables.has(name) || Object.hasOwn(this.env, name) || /^([^a-zA-Z_]|PWD$)/.test(name);
  }

  set(name: string, value: string): void {
    this.#variables.set(name, value.length > MAX_VALUE_LENGTH ? ANYTHING : value);
  }

  /** A copy for a subshell, or for a branch that may not be taken. */
  fork(): Scope {
    const copy = new Scope(this.folders, this.env);
    copy.parameters = this.parameters;
    copy.mayBeLost = this.mayBeLost;
    copy.#variables = new Map(this.#variables);
    return copy;
  }

  /** Widens this scope to cover `other` as well, and tells whether that changed it. */
  merge(other: Scope): boolean {
    const folders = [...new Set([...this.folders, ...other.folders])];
    let changed = folders.length > this.folders.length && !this.folders.includes(ANYTHING);
    for (const name of new Set([...this.#variables.keys(), ...other.#variables.keys()])) {
      const [ours, theirs] = [this.get(name), other.get(name)];
      const areNames = [ours, theirs].every((value) => isLocal(value) && /^[^-\s]\S*$/.test(value));
      const merged = ours === theirs ? ours : areNames ? SOME_NAME : ANYTHING;
      changed ||= merged !== ours;
      this.#variables.set(name, merged);
    }
    if (this.parameters && this.parameters !== other.parameters) {
      this.parameters = undefined;
      changed = true;
    }
    this.mayBeLost ||= other.mayBeLost;
    this.folders = folders.length > MAX_FOLDERS ? [ANYTHING] : folders;
    return changed;
  }
}
