import {EnvFileSecrets} from '../config/env-file-secrets.ts';
import type {LifecycleEvents} from '../kit/lifecycle.ts';
import type {Secret} from '../kit/profile.ts';
import {createMasker, type Mask, type MaskOptions} from '../tools/masking.ts';
import type {Registry} from './registry.ts';

/** Hides the profile's secrets, and those of every folder that one of the runtime's sessions has worked in. */
export class Masks {
  readonly #envFiles = new EnvFileSecrets();
  readonly #cwd: string;
  readonly #profileSecrets: () => readonly Secret[];
  #masker: {own: readonly Secret[]; found: readonly Secret[]; mask: Mask} | undefined;
  #isFresh = false;

  constructor(cwd: string, profileSecrets: () => readonly Secret[]) {
    this.#cwd = cwd;
    this.#profileSecrets = profileSecrets;
  }

  enter(cwd: string): void {
    this.#envFiles.enter(cwd, 'quick');
    this.#isFresh = false;
  }

  beforeCall(cwd: string, args: Record<string, unknown>): void {
    this.#envFiles.enter(cwd, 'thorough');
    this.#envFiles.follow(cwd, args);
    this.#isFresh = false;
  }

  /** Call this before plugins register, so that their handlers of the same events find the masks ready. */
  followSessions(registry: Registry): void {
    const on = <E extends keyof LifecycleEvents>(event: E, handle: (payload: LifecycleEvents[E]) => void) =>
      registry.addHandler('masks', event, handle);
    on('pre_llm_call', ({session}) => this.enter(session.cwd));
    on('pre_tool_call', ({session, args}) => this.beforeCall(session.cwd, args));
    on('post_llm_call', () => this.#envFiles.expire());
  }

  mask(text: string, options?: MaskOptions): string {
    // Both sources hand out the same list until one of their files changes.
    const own = this.#profileSecrets();
    const found = this.#found();
    if (this.#masker?.own !== own || this.#masker.found !== found) {
      this.#masker = {own, found, mask: createMasker([...found, ...own])};
    }
    return this.#masker.mask(text, options);
  }

  /**
   * One command may write a `.env` and print it, so the files are looked at when text is masked, and not before the
   * call. Once is enough for all that is masked in one go, such as the lines of a search.
   */
  #found(): readonly Secret[] {
    if (this.#isFresh && this.#masker) return this.#masker.found;
    if (!this.#masker) this.enter(this.#cwd);
    this.#isFresh = true;
    queueMicrotask(() => {
      this.#isFresh = false;
    });
    return this.#envFiles.current();
  }
}
