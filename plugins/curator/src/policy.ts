import {join} from 'node:path';
import {HermesError, type ListedSkill, type Profile, readTextIfExists} from 'hermes/kit';
import {errorMessage} from 'hermes/shared';
import {settings} from './settings.ts';

export const daysSince = (time: string) => Math.max(0, Date.now() - Date.parse(time)) / 86_400_000;

/** Paused jobs count too: they will need their skills again. */
function skillsOfJobs({home}: Profile): Set<string> {
  const path = join(home, 'cron', 'jobs.json');
  try {
    const data = JSON.parse(readTextIfExists(path)?.trim() || '[]');
    const jobs = Object.values<{skill?: unknown; skills?: unknown} | null>(data.jobs ?? data);
    const names = jobs.flatMap((job) => [job?.skill, job?.skills].flat()).filter((name) => typeof name === 'string');
    return new Set(names.map((name) => name.trim().replace(/^.*\//, '').toLowerCase()));
  } catch (error) {
    const message = `Cannot tell which skills the jobs in ${path} need: ${errorMessage(error)}.`;
    throw new HermesError('damaged_record', message, {suggestion: 'Repair the file. Nothing was archived.'});
  }
}

/** What the curator may do to which skill. */
export class Policy {
  readonly #scheduled: Set<string>;
  readonly #pruneBuiltins: boolean;

  constructor(profile: Profile) {
    this.#scheduled = skillsOfJobs(profile);
    this.#pruneBuiltins = profile.get(settings.pruneBuiltins);
  }

  /** Why a skill is never archived, even by name. */
  protection({name, pinned, owner, linked}: ListedSkill): string | undefined {
    if (pinned) return 'it is pinned';
    if (owner === 'hub') return 'it was installed from a source';
    if (owner === 'external' || owner === 'project' || linked) return 'it is kept outside the home';
    return this.#scheduled.has(name.toLowerCase()) ? 'a scheduled job uses it' : undefined;
  }

  /** Why a skill is archived only when the user asks for it. */
  reservation({owner, source}: ListedSkill, {all = false} = {}): string | undefined {
    if (source === 'builtin') return this.#pruneBuiltins ? undefined : 'it is built in; name it to archive it';
    return owner === 'agent' || all ? undefined : 'the agent did not write it; name it, or pass --all';
  }

  isManaged(skill: ListedSkill): boolean {
    return !this.protection(skill) && !this.reservation(skill);
  }
}
