import {HermesError, UsageError} from 'hermes/kit';
import {oneLine} from 'hermes/shared';
import {settings} from '../settings.ts';
import {type Catalog, categoryOf, loadCatalog, type Skill} from './catalog.ts';
import type {Library} from './library.ts';

/** The skills that match any word, best first. */
export function searchSkills<S extends Skill>(skills: S[], query: string): S[] {
  const words = query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const scored = skills.map((skill) => {
    const {name, tags = [], description} = skill.meta;
    const fields = [description, `${tags.join(' ')} ${categoryOf(skill) ?? ''}`, name].map((text) =>
      text.toLowerCase(),
    );
    const scoreOf = (word: string) => fields.findLastIndex((field) => field.includes(word)) + 1;
    return {skill, score: words.reduce((sum, word) => sum + scoreOf(word), 0)};
  });
  return scored
    .filter(({score}) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({skill}) => skill);
}

/** By name or by `category/folder`, in any letter case. */
export function findSkill<S extends Skill>(skills: S[], name: string): S | undefined {
  const wanted = name.trim().replace(/^\//, '').normalize().toLowerCase();
  return (
    skills.find((skill) => skill.name.toLowerCase() === wanted) ??
    skills.find((skill) => skill.path.toLowerCase() === wanted)
  );
}

export function requireSkill<S extends Skill>({skills, problems}: Catalog & {skills: S[]}, name: string): S {
  const skill = findSkill<S>(skills, name);
  if (skill) return skill;
  const broken = problems.find((problem) => problem.replaceAll('\\', '/').includes(`/${name}/`));
  const near = searchSkills(skills, name).slice(0, 5);
  const hint = broken ?? (near.length > 0 ? `Similar: ${near.map((other) => other.name).join(', ')}.` : '');
  throw new UsageError('unknown_skill', `There is no skill named "${oneLine(name, 80)}". ${hint}`.trim(), {
    suggestion: 'See `hermes skills list` and `hermes curator list-archived`.',
  });
}

export function requireUsable(catalog: Catalog, name: string): Skill {
  const skill = requireSkill(catalog, name);
  if (skill.off === 'disabled') {
    throw new UsageError('skill_disabled', `The skill ${skill.name} is disabled.`, {
      suggestion: `The user can run \`hermes skills enable ${skill.name}\`.`,
    });
  }
  if (skill.off) {
    throw new HermesError('skill_unsupported', `The skill ${skill.name} is for ${skill.meta.platforms?.join(', ')}.`);
  }
  return skill;
}

/** Returns the skills' own names. */
export async function setEnabled(library: Library, cwd: string | undefined, names: string[], enabled: boolean) {
  const catalog = await loadCatalog(library, cwd);
  const chosen = names.map((name) => requireSkill(catalog, name).name);
  const keys = chosen.map((name) => name.toLowerCase());
  await library.profile.update(settings.disabled.key, (current) => [
    ...listIn(current).filter((name) => !keys.includes(name.toLowerCase())),
    ...(enabled ? [] : new Set(chosen)),
  ]);
  return chosen;
}

/** The items of a list setting as it is written in the file. */
export function listIn(value: unknown): string[] {
  const items = Array.isArray(value) ? value : String(value ?? '').split(',');
  return items.map((item) => String(item).trim()).filter(Boolean);
}
