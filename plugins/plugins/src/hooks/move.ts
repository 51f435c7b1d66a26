import {existsSync} from 'node:fs';
import {join, resolve} from 'node:path';
import {type MoveHook, writeFileAtomic} from 'hermes/kit';
import {shortPluginName} from 'hermes/shared';
import {readJson} from '../package.ts';

interface Listed {
  name: string;
  type?: string;
  root?: string;
}

const folderIn = (home: string) => join(home, 'node-plugins');
const listIn = (home: string) => join(folderIn(home), 'package.json');

const entriesOf = (list?: {oclif?: {plugins?: (string | Listed)[]}}): Listed[] =>
  (list?.oclif?.plugins ?? []).map((entry) => (typeof entry === 'string' ? {name: entry} : entry));

function presentEntries(home: string): Listed[] {
  try {
    return entriesOf(readJson(listIn(home)));
  } catch {
    // A damaged list is a reason to import.
    return [];
  }
}

/** An archive has the list of plugins but not their code, so an import only adds to the plugins that work. */
const movePlugins: MoveHook = async ({reason, folder, to, removals, movePaths, lock, warn}) => {
  const works = ({name, root = join('node_modules', name)}: Listed) =>
    existsSync(resolve(folderIn(to.home), root, 'package.json'));
  const isImport = reason === 'import';
  if (isImport && existsSync(listIn(to.home))) await lock(folderIn(to.home));
  const working = isImport ? presentEntries(to.home).filter(works) : [];
  if (working.length > 0) removals.delete(listIn(to.home));

  const list = readJson(listIn(folder));
  if (!list) return;
  const others = entriesOf(list)
    .filter(({name}) => !working.some((entry) => entry.name === name))
    .map((entry) => (entry.root ? {...entry, root: movePaths(entry.root)} : entry));
  const merged = {...list, oclif: {...list.oclif, plugins: [...working, ...others]}};
  writeFileAtomic(listIn(folder), `${JSON.stringify(merged, null, 2)}\n`);
  for (const {name, type, root} of isImport ? others.filter((entry) => !works(entry)) : []) {
    const command = `hermes -p ${to.name} plugins update ${shortPluginName(name)}`;
    if (type === 'link') warn(`The plugin ${name} is linked to ${root}, which is not there.`);
    else warn(`An archive does not hold the code of the plugin ${name}. To install it again: ${command}`);
  }
};

export default movePlugins;
