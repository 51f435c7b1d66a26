import {existsSync, lstatSync, mkdirSync, readdirSync, readlinkSync, rmSync, symlinkSync} from 'node:fs';
import {dirname, join, relative, resolve} from 'node:path';
import {HermesError} from 'hermes/kit';
import {isInside, oneLine} from 'hermes/shared';
import {scanCatalog} from './catalog.ts';
import type {Library} from './library.ts';
import {
  changeUsage,
  type Installation,
  locked,
  now,
  readInstallations,
  readJson,
  readUsage,
  setInstallation,
  type Usage,
  writeJson,
} from './records.ts';
import {readTree, type Tree, writeTree} from './tree.ts';

/** A skill as it was before a change. Its files are in a folder named after `id`. */
interface Version {
  id: number;
  name: string;
  action: string;
  at: string;
  /** From the library's root when it lies within, so that a copied home stays apart from its source. */
  folder: string;
  /** Where the folder pointed, if it was a link. */
  link?: string | undefined;
  undone?: boolean;
  usage?: Usage | undefined;
  installation?: Installation | undefined;
}

const historyOf = ({root}: Library, name: string) =>
  join(root, '.history', encodeURIComponent(name.toLowerCase()).replaceAll('.', '%2E'));

const linkAt = (path: string) =>
  lstatSync(path, {throwIfNoEntry: false})?.isSymbolicLink() ? readlinkSync(path) : undefined;

/** Oldest first. */
export function listVersions(library: Library, name: string): Version[] {
  const folder = historyOf(library, name);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((file) => /^\d+\.json$/.test(file))
    .map((file) => readJson<Version>(join(folder, file)) as Version)
    .sort((a, b) => a.id - b.id);
}

/** Keeps what a skill is now, then gives it these files. An empty tree removes it. The caller holds the lock. */
export function changeSkill(library: Library, name: string, folder: string, action: string, tree: Tree): void {
  const version: Version = {
    id: (listVersions(library, name).at(-1)?.id ?? 0) + 1,
    name,
    action,
    at: now(),
    folder: isInside(library.root, folder) ? relative(library.root, folder) : folder,
    link: linkAt(folder),
    usage: readUsage(library).get(name),
    installation: readInstallations(library).get(name),
  };
  const kept = join(historyOf(library, name), String(version.id));
  writeTree(kept, readTree(folder));
  writeJson(`${kept}.json`, version);
  if (tree.size === 0 && version.link) rmSync(folder);
  else writeTree(folder, tree);
}

/** Takes back the last change, or returns to the state before change `id`. An undo is itself kept. */
export function undoChange(library: Library, wanted: string, id?: number) {
  return locked(library, async () => {
    const versions = listVersions(library, wanted);
    const version = versions.findLast((each) => (id ? each.id === id : !each.undone && each.action !== 'undo'));
    if (!version) {
      const what = id ? `change ${id}` : 'change to undo';
      throw new HermesError('nothing_to_undo', `The skill "${oneLine(wanted, 80)}" has no ${what}.`, {
        suggestion: 'See `hermes skills history NAME`.',
      });
    }
    const {name, link, usage} = version;
    const {skills} = await scanCatalog(library);
    const present = skills.find((skill) => skill.name === name && skill.place === 'home');
    const isHome = isInside(library.root, resolve(library.root, version.folder));
    const folder = (isHome && present?.folder) || resolve(library.root, version.folder);
    const other = skills.find((skill) => skill.name !== name && isInside(folder, skill.folder));
    if (other) throw new HermesError('skill_exists', `${folder} now holds the skill ${other.name}.`);
    if (!present && readUsage(library).get(name)?.state === 'archived') {
      throw new HermesError('skill_archived', `The skill ${name} is archived.`, {
        suggestion: `Run \`hermes curator restore ${name}\` first.`,
      });
    }

    const kept = join(historyOf(library, name), String(version.id));
    const tree = readTree(kept);
    const wasThere = existsSync(folder);
    const canRelink = link && !wasThere && existsSync(resolve(dirname(folder), link));
    changeSkill(library, name, folder, 'undo', canRelink ? new Map() : tree);
    if (canRelink) {
      mkdirSync(dirname(folder), {recursive: true});
      symlinkSync(link, folder);
    }
    setInstallation(library, name, version.installation);
    const author = {created_by: usage?.created_by ?? null, agent_created: usage?.agent_created};
    changeUsage(library, name, (current) => (tree.size === 0 ? undefined : wasThere ? {...current, ...author} : usage));
    writeJson(`${kept}.json`, {...version, undone: true});
    return {name, id: version.id, action: version.action, exists: tree.size > 0};
  });
}
