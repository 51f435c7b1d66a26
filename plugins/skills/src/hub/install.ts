import {existsSync, readdirSync} from 'node:fs';
import {join, relative, sep} from 'node:path';
import {HermesError} from 'hermes/kit';
import {decodeText} from 'hermes/shared';
import {addSkill, freeFolder, withInventory} from '../library/changes.ts';
import {renameDocument} from '../library/document.ts';
import {changeSkill} from '../library/history.ts';
import type {Inventory, OwnedSkill} from '../library/inventory.ts';
import type {Library} from '../library/library.ts';
import {findSkill} from '../library/lookup.ts';
import {changeUsage, now, readManifest, setInstallation, writeManifest} from '../library/records.ts';
import {contentHash, documentIn, manifestHash, readTree, type Tree, textFile, writeTree} from '../library/tree.ts';
import {type Fetched, fetchSkill} from './fetch.ts';

export interface InstallOptions {
  category?: string | undefined;
  /** Replaces a skill of the same name. */
  force?: boolean | undefined;
}

/** Originals are kept by hash, so that undoing an update finds the earlier one. */
const originalFolder = ({root}: Library, hash: string) =>
  join(root, '.hub', 'originals', String(hash).replace(/\W/g, '-'));

export function renamed(fetched: Fetched, name: string): Fetched {
  const path = documentIn(fetched.tree) ?? 'SKILL.md';
  const text = decodeText(fetched.tree.get(path)?.bytes ?? Buffer.alloc(0)).replace(/\r\n?/g, '\n');
  if (name === fetched.meta.name) return fetched;
  const tree = new Map(fetched.tree).set(path, textFile(renameDocument(text, name)));
  return {...fetched, tree, meta: {...fetched.meta, name}};
}

export function destinationOf(library: Library, inventory: Inventory, name: string, options: InstallOptions) {
  const replaced = findSkill(inventory.skills, name);
  if (replaced?.place !== 'home') return {folder: freeFolder(library, inventory, name, options.category)};
  if (options.force) return {folder: replaced.folder, replaced};
  throw new HermesError('skill_exists', `The skill ${name} already exists in ${replaced.folder}.`, {
    suggestion: 'Pass --force to replace it, or --name to install beside it.',
  });
}

export function installSkill(library: Library, {tree, meta, source, identifier}: Fetched, options: InstallOptions) {
  const {name} = meta;
  return withInventory(library, undefined, (inventory) => {
    const {folder, replaced} = destinationOf(library, inventory, name, options);
    const hash = contentHash(tree);
    writeTree(originalFolder(library, hash), tree);
    if (replaced) {
      changeSkill(library, name, folder, 'update', tree);
      changeUsage(library, name, (usage) => ({...usage, created_by: null, agent_created: undefined}));
    } else addSkill(library, name, folder, tree, null);
    const files = [...tree.keys()];
    setInstallation(library, name, {
      trust_level: 'community',
      installed_at: now(),
      ...replaced?.installation,
      source,
      identifier,
      scan_verdict: 'not_scanned',
      content_hash: hash,
      install_path: relative(library.root, folder).split(sep).join('/'),
      files,
      updated_at: now(),
    });
    return {name, path: folder, source, identifier, content_hash: hash, files};
  });
}

/** What an installed skill's source holds today. */
export async function fetchLatest(library: Library, {name, installation}: OwnedSkill): Promise<Fetched> {
  if (!installation) {
    throw new HermesError('not_installed', `The skill ${name} was not installed, so it has no source to update from.`);
  }
  if (!['local', 'git', 'github'].includes(installation.source)) {
    throw new HermesError('unknown_source', `The skill ${name} came from "${installation.source}", not from git.`, {
      suggestion: 'Install it from its repository with --force.',
    });
  }
  return renamed(await fetchSkill(library, installation.identifier), name);
}

/** A built-in skill as shipped, or an installed one as it arrived. `skill` is undefined when it was removed. */
export async function originalOf(library: Library, name: string, skill: OwnedSkill | undefined): Promise<Tree> {
  if (skill?.installation) {
    const kept = originalFolder(library, skill.installation.content_hash);
    return existsSync(kept) ? readTree(kept) : (await fetchLatest(library, skill)).tree;
  }
  if (isShipped(library, name) && (skill?.place ?? 'home') === 'home') return readTree(join(library.shipped, name));
  throw new HermesError('no_original', `The skill ${name} has no original: Hermes neither ships nor installed it.`, {
    suggestion: `\`hermes skills history ${name}\` lists its earlier versions.`,
  });
}

export const isShipped = ({shipped}: Library, name: string) => readdirSync(shipped).includes(name);

export function resetSkill(library: Library, name: string, original: Tree): Promise<string> {
  return withInventory(library, undefined, (inventory) => {
    const skill = findSkill(inventory.skills, name);
    const folder = skill?.folder ?? freeFolder(library, inventory, name);
    changeSkill(library, name, folder, 'reset', original);
    changeUsage(library, name, (usage) => ({...usage, state: 'active', archived_at: null}));
    if (skill?.installation) {
      setInstallation(library, name, {...skill.installation, content_hash: contentHash(original)});
    } else writeManifest(library, readManifest(library).set(name, manifestHash(original)));
    return folder;
  });
}
