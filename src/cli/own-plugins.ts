import {existsSync} from 'node:fs';
import {join, resolve} from 'node:path';
import {type Interfaces, Plugin} from '@oclif/core';
import {pluginFolderOf} from '../config/location.ts';
import {readTextIfExists} from '../kit/files.ts';
import {oneLine} from '../kit/text.ts';
import {errorMessage} from '../protocol/errors.ts';

/** A plugin that the user installed or linked. Without `plugin` or `problem`, it is disabled. */
export interface OwnPlugin {
  name: string;
  type: 'user' | 'link';
  root: string;
  pjson?: Interfaces.PJSON;
  plugin?: Plugin;
  problem?: string;
}

function readJson(path: string) {
  const text = readTextIfExists(path);
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch (error) {
    throw new Error(`${path} is not valid JSON: ${errorMessage(error)}`);
  }
}

/** The list that @oclif/plugin-plugins keeps. A relative root lets the profile be moved or copied. */
function listed(folder: string): OwnPlugin[] {
  const entries: (string | OwnPlugin)[] = readJson(join(folder, 'package.json'))?.oclif?.plugins ?? [];
  return entries.map((entry) => {
    const {name, type = 'user', root = join('node_modules', name)} = typeof entry === 'string' ? {name: entry} : entry;
    return {name, type, root: resolve(folder, root)};
  });
}

async function load(own: OwnPlugin, isDisabled: boolean): Promise<OwnPlugin> {
  const {root, type} = own;
  try {
    const pjson = readJson(join(root, 'package.json'));
    if (isDisabled) return {...own, pjson};
    if (!pjson) {
      const missing = existsSync(root) ? `${root} has no package.json` : `its folder ${root} is gone`;
      throw new Error(`${missing}. Remove it with \`hermes plugins uninstall ${own.name}\`.`);
    }
    // A linked plugin is being worked on, so a manifest would soon be out of date.
    const plugin = new Plugin({root, pjson, type, ignoreManifest: type === 'link', errorOnManifestCreate: true});
    await plugin.load();
    return {...own, pjson, plugin};
  } catch (error) {
    return isDisabled ? own : {...own, problem: oneLine(errorMessage(error), 500)};
  }
}

/** Never throws, and runs none of a disabled plugin's code. */
export async function loadOwnPlugins(home: string, isDisabled: (name: string) => boolean): Promise<OwnPlugin[]> {
  const root = pluginFolderOf(home);
  try {
    return await Promise.all(listed(root).map((own) => load(own, isDisabled(own.name))));
  } catch (error) {
    return [{name: 'list', type: 'user', root, problem: errorMessage(error)}];
  }
}
