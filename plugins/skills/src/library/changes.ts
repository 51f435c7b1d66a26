import {existsSync, readdirSync} from 'node:fs';
import {join} from 'node:path';
import {HermesError, UsageError} from 'hermes/kit';
import {isInside} from 'hermes/shared';
import {type Catalog, ensureShipped, scanCatalog} from './catalog.ts';
import {checkDocument, checkName} from './document.ts';
import {changeSkill} from './history.ts';
import {type Inventory, inventoryOf, type OwnedSkill} from './inventory.ts';
import type {Library} from './library.ts';
import {findSkill, requireSkill} from './lookup.ts';
import {changeUsage, locked, newUsage, readManifest, setInstallation, writeManifest} from './records.ts';
import {FOREIGN} from './scan.ts';
import {type Tree, textFile} from './tree.ts';

/** Runs `action` under the lock, with the skills as they are by then. */
export async function withInventory<T>(
  library: Library,
  cwd: string | undefined,
  action: (inventory: Inventory) => T | Promise<T>,
): Promise<T> {
  const problems: string[] = [];
  await ensureShipped(library, problems);
  return locked(library, async () => action(inventoryOf(library, await scanCatalog(library, cwd, problems))));
}

/** Where a new skill goes. Throws when its name or its folder is taken. */
export function freeFolder({root}: Library, {skills}: Catalog, name: string, category?: string): string {
  const parts = [...(category ? category.split('/', 3).map((part) => checkName(part, 'category')) : []), name];
  const reserved = parts.find((part) => FOREIGN.has(part));
  if (reserved) throw new UsageError('invalid_name', `A folder named ${reserved} is not searched for skills.`);
  const folder = join(root, ...parts);
  const rival = findSkill(skills, name) ?? skills.find((skill) => isInside(skill.folder, folder));
  if (rival || (existsSync(folder) && readdirSync(folder).length > 0)) {
    const holder = rival ? `The skill ${rival.name} already exists in ${rival.folder}` : `${folder} is not empty`;
    throw new HermesError('skill_exists', `${holder}.`, {suggestion: 'Choose another name or category.'});
  }
  return folder;
}

/** Writes a new skill, which inherits no record from an earlier one of its name. The caller holds the lock. */
export function addSkill(library: Library, name: string, folder: string, tree: Tree, author: string | null): void {
  changeSkill(library, name, folder, author ? 'create' : 'install', tree);
  setInstallation(library, name, undefined);
  changeUsage(library, name, () => newUsage(author));
  const manifest = readManifest(library);
  if (manifest.delete(name)) writeManifest(library, manifest);
}

/** Saves a skill of the user's. */
export function createSkill(
  library: Library,
  content: string,
  options: {name?: string | undefined; category?: string | undefined},
) {
  const name = checkName(checkDocument(content, options.name && checkName(options.name)).name);
  return withInventory(library, undefined, (inventory) => {
    const folder = freeFolder(library, inventory, name, options.category);
    addSkill(library, name, folder, new Map([['SKILL.md', textFile(content)]]), 'user');
    return {name, path: folder};
  });
}

export function checkRemovable({name, usage, place, folder}: OwnedSkill): void {
  if (place !== 'home') {
    throw new HermesError('skill_external', `The skill ${name} is in ${folder}, where Hermes removes nothing.`, {
      suggestion: `Hide it with \`hermes skills disable ${name}\`.`,
    });
  }
  if (usage.pinned) {
    throw new HermesError('skill_pinned', `The skill ${name} is pinned.`, {
      suggestion: `The user can run \`hermes curator unpin ${name}\`.`,
    });
  }
}

/** The caller holds the lock. */
export function removeSkill(library: Library, skill: OwnedSkill, action: string): void {
  checkRemovable(skill);
  changeSkill(library, skill.name, skill.folder, action, new Map());
  setInstallation(library, skill.name, undefined);
  changeUsage(library, skill.name, () => undefined);
}

export function setPinned(library: Library, wanted: string, pinned: boolean, cwd?: string): Promise<string> {
  return withInventory(library, cwd, (inventory) => {
    const {name} = requireSkill(inventory, wanted);
    changeUsage(library, name, (usage) => ({...usage, pinned, ...(pinned && {state: 'active'})}));
    return name;
  });
}
