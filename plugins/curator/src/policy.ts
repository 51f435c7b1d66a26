import {join} from 'node:path';
import type {ListedSkill, Profile} from 'hermes/kit';
import {isObject, jsonFile, objectOrEmpty} from 'hermes/shared';
import {settings} from './settings.ts';

export const daysSince = (time: string) => Math.max(0, Date.now() - Date.parse(time)) / 86_400_000;

/** Paused jobs count too: they will need their skills again. */
function skillsOfJobs({home}: Profile): Set<string> {
  return jsonFile(join(home, 'cron', 'jobs.json'), {
    parse(data = []) {
      const listed = Array.isArray(data) ? data : (objectOrEmpty(data).jobs ?? data);
      const jobs = Object.values(listed as object).filter(isObject);
      const names = jobs.flatMap((job) => [job.skill, job.skills].flat()).filter((name) => typeof name === 'string');
      return new Set(names.map((name) => name.trim().replace(/^.*\//, '').toLowerCase()));
    },
    damaged: {
      code: 'damaged_record',
      suggestion: 'Repair the file, which tells the skills that jobs need. Nothing was archived.',
    },
  }).read();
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
