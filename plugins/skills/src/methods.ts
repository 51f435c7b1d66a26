import {UsageError} from 'hermes/kit';
import * as z from 'zod/mini';
import {loadCatalog} from './library/catalog.ts';
import {createSkill, setPinned} from './library/changes.ts';
import {listFiles, readSkillFile} from './library/files.ts';
import {inventoryOf, summaryOf} from './library/inventory.ts';
import type {Library} from './library/library.ts';
import {requireSkill, searchSkills, setEnabled} from './library/lookup.ts';

const name = z.string().check(z.minLength(1));
const optionalText = z.optional(z.string());
/** The folder whose project skills count too. */
const cwd = optionalText;

function check<Shape extends z.core.$ZodShape>(shape: Shape, params: unknown) {
  const result = z.safeParse(z.strictObject(shape), params ?? {});
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) => {
    if (issue.code === 'unrecognized_keys') return `${issue.keys.join(', ')} is not known`;
    return `${issue.path.join('.') || 'params'} ${'expected' in issue ? `must be of type ${issue.expected}` : 'is empty'}`;
  });
  throw new UsageError('invalid_params', `Invalid parameters: ${faults.join('; ')}.`);
}

const inventory = async (library: Library, folder?: string) => inventoryOf(library, await loadCatalog(library, folder));

export async function list(library: Library, params: unknown) {
  const args = check({query: optionalText, cwd}, params);
  const {skills, problems} = await inventory(library, args.cwd);
  return {skills: (args.query ? searchSkills(skills, args.query) : skills).map(summaryOf), warnings: problems};
}

export async function view(library: Library, params: unknown) {
  const args = check({name, file_path: optionalText, cwd}, params);
  const skill = requireSkill(await inventory(library, args.cwd), args.name);
  return {
    ...summaryOf(skill),
    required_variables: skill.meta.variables?.map((variable) => variable.name) ?? [],
    files: listFiles(skill),
    content: readSkillFile(skill, args.file_path),
  };
}

export async function toggle(library: Library, params: unknown) {
  const args = check({name, enabled: z.boolean(), cwd}, params);
  const [changed = args.name] = await setEnabled(library, args.cwd, [args.name], args.enabled);
  return {name: changed, enabled: args.enabled};
}

export async function pin(library: Library, params: unknown) {
  const args = check({name, pinned: z.boolean(), cwd}, params);
  return {name: await setPinned(library, args.name, args.pinned, args.cwd), pinned: args.pinned};
}

export function create(library: Library, params: unknown) {
  const args = check({content: z.string(), name: z.optional(name), category: optionalText}, params);
  return createSkill(library, args.content, args);
}
