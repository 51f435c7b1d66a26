import {
  type ArchivedSkill,
  HermesError,
  type ListedSkill,
  type Profile,
  type SkillChoice,
  UsageError,
} from 'hermes/kit';
import {oneLine, plural} from 'hermes/shared';
import {findDuplicates} from './duplicates.ts';
import {daysSince, Policy} from './policy.ts';
import {settings} from './settings.ts';

export interface Selection {
  names: string[];
  days?: number | undefined;
  tag?: string[] | undefined;
  duplicates?: boolean | undefined;
  all?: boolean | undefined;
}

const sameText = (a: string) => (b: string) => a.toLowerCase() === b.toLowerCase();
const inDays = (time: string) => plural(Math.floor(daysSince(time)), 'day');
const unusedFor = (skill: ListedSkill) => `unused for ${inDays(skill.last_activity_at)}`;

/** What names and tags leave in question. A name that matches nothing is an error. */
function narrow<S extends ListedSkill | ArchivedSkill>(skills: S[], {names, tag}: Selection, what: string): S[] {
  const unknown = names.find((name) => !skills.some((skill) => sameText(name)(skill.name)));
  if (unknown !== undefined) {
    throw new UsageError('unknown_skill', `There is no ${what} named "${oneLine(unknown, 80)}".`, {
      suggestion: 'See `hermes skills list` and `hermes curator list-archived`.',
    });
  }
  return skills.filter(
    ({name, tags}) =>
      (names.length === 0 || names.some(sameText(name))) && (!tag || tag.some((each) => tags.some(sameText(each)))),
  );
}

function whyInQuestion({tags}: ListedSkill | ArchivedSkill, {tag, names}: Selection): string | undefined {
  const shared = tags.find((each) => tag?.some(sameText(each)));
  return shared ? `tagged ${shared}` : names.length > 0 ? 'named' : undefined;
}

/** What `prune` would archive, and what it would like to but may not. */
export function planPrune(profile: Profile, skills: ListedSkill[], selection: Selection) {
  const policy = new Policy(profile);
  const isNamed = selection.names.length > 0;
  const isDefault = !isNamed && !selection.tag && selection.days === undefined && !selection.duplicates;
  const days = isDefault ? profile.get(settings.archiveAfterDays) : selection.days;
  const seeksDuplicates = isDefault || selection.duplicates;
  const obstacle = (skill: ListedSkill) =>
    policy.protection(skill) ?? (isNamed ? undefined : policy.reservation(skill, selection));

  const inQuestion = new Set(narrow(skills, selection, 'skill'));
  const reasons = new Map<ListedSkill, string>();
  for (const skill of inQuestion) {
    const protection = isNamed && policy.protection(skill);
    if (protection) throw new HermesError('skill_protected', `${skill.name} cannot be archived: ${protection}.`);
    if (days !== undefined && daysSince(skill.last_activity_at) >= days) reasons.set(skill, unusedFor(skill));
    if (days === undefined && !seeksDuplicates) reasons.set(skill, whyInQuestion(skill, selection) ?? '');
  }
  if (seeksDuplicates) {
    // A skill that is about to go cannot stand in for another.
    const staying = skills.filter((skill) => !reasons.has(skill) || obstacle(skill));
    const isRemovable = (skill: ListedSkill) => inQuestion.has(skill) && !obstacle(skill);
    for (const [skill, reason] of findDuplicates(staying, isRemovable)) reasons.set(skill, reason);
  }

  const plan = {skills: [] as SkillChoice[], kept: [] as SkillChoice[]};
  for (const [skill, reason] of reasons) {
    const why = obstacle(skill);
    (why ? plan.kept : plan.skills).push({name: skill.name, reason: why ?? reason});
  }
  return plan;
}

/** Here `days` counts from when a skill was archived. */
export function planPurge(archived: ArchivedSkill[], selection: Selection) {
  return narrow(archived, selection, 'archived skill')
    .filter(({archived_at}) => daysSince(archived_at) >= (selection.days ?? 0))
    .map(({id, name, archived_at}) => ({id, name, reason: `archived ${inDays(archived_at)} ago`}));
}

/** The changes of state that time has brought about. */
export function planAging(profile: Profile, skills: ListedSkill[]) {
  const policy = new Policy(profile);
  const plan = {archived: [] as SkillChoice[], stale: [] as SkillChoice[], revived: [] as SkillChoice[]};
  for (const skill of skills.filter((each) => policy.isManaged(each))) {
    const idle = daysSince(skill.last_activity_at);
    const choice = {name: skill.name, reason: unusedFor(skill)};
    const isStale = idle >= profile.get(settings.staleAfterDays);
    if (idle >= profile.get(settings.archiveAfterDays)) plan.archived.push(choice);
    else if (isStale !== (skill.state === 'stale')) plan[isStale ? 'stale' : 'revived'].push(choice);
  }
  return plan;
}
