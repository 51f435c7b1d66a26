import type {SkillSummary} from '../../protocol/plugin-methods.ts';

export interface ListedSkill extends SkillSummary {
  /** Its real files are outside the home. */
  linked: boolean;
  /** The instructions, and a hash of the other files. */
  content(): {body: string; others: string};
}

export interface ArchivedSkill {
  id: string;
  name: string;
  description: string;
  tags: string[];
  archived_at: string;
  reason: string | null;
  path: string;
}

/** A skill, and why it was picked or passed over. */
export interface SkillChoice {
  name: string;
  reason: string;
}

/** The service `skills`. With a `cwd`, that folder's project skills count too. */
export interface SkillsService {
  /** The home's `skills` folder. */
  root: string;
  list(cwd?: string): Promise<ListedSkill[]>;
  /** Throws unless a session in `cwd` could load each of these. */
  requireUsable(names: readonly string[], cwd?: string): Promise<void>;
  setStates(states: Pick<SkillSummary, 'name' | 'state'>[]): Promise<void>;
  /** Resolves with the skill's own spelling of `name`. */
  pin(name: string, pinned: boolean): Promise<string>;
  archive(skills: SkillChoice[]): Promise<void>;
  archived(): Promise<ArchivedSkill[]>;
  restore(name: string): Promise<{name: string; path: string}>;
  /** Deletes archived skills for good. */
  purge(ids: string[]): Promise<void>;
  /** Runs `action`, which must not call this service, while nobody else changes the folder. */
  exclusive<T>(action: () => Promise<T>): Promise<T>;
}
