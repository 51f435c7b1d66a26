import {existsSync, mkdirSync, renameSync, rmSync} from 'node:fs';
import {dirname, join, resolve} from 'node:path';
import {HermesError, UsageError} from 'hermes/kit';
import {isInside, oneLine} from 'hermes/shared';
import {checkRemovable, withInventory} from './changes.ts';
import {readMetadata} from './index-cache.ts';
import {isLinked} from './inventory.ts';
import type {Library} from './library.ts';
import {findSkill, requireSkill} from './lookup.ts';
import {changeUsage, newUsage, now, readJson, readUsage, type Usage, writeJson, writeUsage} from './records.ts';
import {scanFolder} from './scan.ts';

/** Kept beside an archived folder, and written before it moves, so that a kill at any point loses nothing. */
interface Label {
  /** A skill without a name in its front matter would take that of its folder in the archive. */
  name: string;
  from: string;
  archived_at: string;
  reason: string;
  usage: Usage;
}

const archiveOf = ({root}: Library) => join(root, '.archive');

/** Oldest first. What counts is the folder, since a record can outlive a kill that a move did not. */
export async function listArchived(library: Library) {
  const usages = readUsage(library);
  const archived = [];
  for (const found of scanFolder(archiveOf(library), [])) {
    const meta = await readMetadata(found);
    const {name: own, description, tags = []} = typeof meta === 'string' ? {name: found.path, description: meta} : meta;
    const label = readJson<Label>(`${found.folder}.json`);
    const name = label.name ?? own;
    const archived_at = label.archived_at ?? usages.get(name)?.archived_at ?? found.stats.ctime.toISOString();
    archived.push({
      id: found.path,
      name,
      description,
      tags,
      archived_at,
      reason: label.reason ?? null,
      path: found.folder,
    });
  }
  return archived.sort((a, b) => Date.parse(a.archived_at) - Date.parse(b.archived_at));
}

/** Checks them all before it moves any. */
export function archiveSkills(library: Library, wanted: {name: string; reason: string}[]): Promise<void> {
  return withInventory(library, undefined, (inventory) => {
    const chosen = new Map(wanted.map(({name, reason}) => [requireSkill(inventory, name), reason]));
    for (const skill of chosen.keys()) {
      checkRemovable(skill);
      if (skill.owner === 'hub' || isLinked(library, skill)) {
        throw new HermesError('skill_protected', `The skill ${skill.name} is installed or linked, so it stays.`);
      }
    }
    const usages = readUsage(library);
    for (const [{name, folder, path, usage}, reason] of chosen) {
      let target = join(archiveOf(library), name);
      for (let copy = 2; existsSync(target); copy++) target = join(archiveOf(library), `${name}@${copy}`);
      const label: Label = {name, from: path, archived_at: now(), reason, usage: {...newUsage(), ...usage}};
      writeJson(`${target}.json`, label);
      renameSync(folder, target);
      usages.set(name, {...label.usage, state: 'archived', archived_at: label.archived_at});
    }
    writeUsage(library, usages);
  });
}

/** By name, the newest; or by the id of an older copy. */
export function restoreSkill(library: Library, wanted: string): Promise<{name: string; path: string}> {
  return withInventory(library, undefined, async ({skills}) => {
    const all = await listArchived(library);
    const key = wanted.toLowerCase();
    const entry = all.findLast(({name}) => name.toLowerCase() === key) ?? all.find(({id}) => id === wanted);
    if (!entry) {
      throw new UsageError('unknown_skill', `No archived skill is named "${oneLine(wanted, 80)}".`, {
        suggestion: 'See `hermes curator list-archived`.',
      });
    }
    const {name} = entry;
    const label = readJson<Label>(`${entry.path}.json`);
    const from = resolve(library.root, label.from ?? name);
    const folder = isInside(library.root, from) ? from : join(library.root, name);
    const rival = findSkill(skills, name) ?? skills.find((skill) => isInside(skill.folder, folder));
    if (rival || existsSync(folder)) {
      throw new HermesError('skill_exists', `Cannot restore ${name}: ${rival?.folder ?? folder} is in its place.`, {
        suggestion: 'Archive, uninstall or rename that one first.',
      });
    }
    changeUsage(library, name, (usage) => ({
      ...(usage.state === 'archived' ? usage : (label.usage ?? usage)),
      state: 'active',
      archived_at: null,
      restored_at: now(),
    }));
    mkdirSync(dirname(folder), {recursive: true});
    renameSync(entry.path, folder);
    rmSync(`${entry.path}.json`, {force: true});
    return {name, path: folder};
  });
}

export function purgeSkills(library: Library, ids: string[]): Promise<void> {
  return withInventory(library, undefined, async ({skills}) => {
    const all = await listArchived(library);
    const usages = readUsage(library);
    const staying = new Set([...skills, ...all.filter(({id}) => !ids.includes(id))].map(({name}) => name));
    for (const {name, path} of all.filter(({id}) => ids.includes(id))) {
      rmSync(path, {recursive: true});
      rmSync(`${path}.json`, {force: true});
      if (!staying.has(name)) usages.delete(name);
    }
    writeUsage(library, usages);
  });
}
