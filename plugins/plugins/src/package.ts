import {cpSync, existsSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {type Interfaces, Plugin} from '@oclif/core';
import {HermesError, readTextIfExists, UsageError} from 'hermes/kit';
import {errorMessage} from 'hermes/shared';

/** A plugin's folder gets the kit here, so that it never depends on a registry's package named `hermes`. */
export const KIT_FOLDER = '.hermes-kit';

export function copyKit(hermesRoot: string, target: string): void {
  rmSync(target, {recursive: true, force: true});
  cpSync(join(hermesRoot, 'dist', 'sdk'), target, {recursive: true});
  // `hermes/testing` runs the Hermes that is named here. The path is this machine's, so git must not take it.
  writeFileSync(join(target, 'origin'), hermesRoot);
  writeFileSync(join(target, '.gitignore'), 'origin\n');
}

export function readJson(path: string) {
  const text = readTextIfExists(path);
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch (error) {
    throw new UsageError('invalid_json', `${path} is not valid JSON: ${errorMessage(error)}`);
  }
}

export function readPluginPackage(root: string): Interfaces.PJSON {
  const pjson = readJson(join(root, 'package.json'));
  if (pjson?.oclif && typeof pjson.name === 'string' && typeof pjson.version === 'string') return pjson;
  const isPython = existsSync(join(root, 'plugin.yaml'));
  const reason = pjson
    ? 'its package.json needs a "name", a "version" and an "oclif" section'
    : isPython
      ? 'it is written in Python for Hermes Agent, which is unsupported'
      : 'it has no package.json';
  throw new HermesError('not_a_plugin', `${pjson?.name ?? root} is not a Hermes plugin: ${reason}.`, {
    suggestion: '`hermes plugins create NAME` makes one to start from.',
  });
}

/** Loads the plugin's commands and looks for its hooks. Returns the manifest, which spares later runs that work. */
export async function checkPlugin(root: string, pjson: Interfaces.PJSON): Promise<Interfaces.Manifest> {
  const plugin = new Plugin({root, pjson, type: 'link', ignoreManifest: true, errorOnManifestCreate: true});
  try {
    await plugin.load();
    const {commands} = pjson.oclif;
    const targets = [...Object.values(plugin.hooks).flat(), typeof commands === 'string' ? {target: commands} : []];
    for (const {target} of targets.flat()) {
      const exists = ['', '.js', '.mjs', '.cjs'].some((ending) => existsSync(join(root, target + ending)));
      if (!exists) throw new Error(`its package.json names ${target}, which is missing. Was it built?`);
    }
    return plugin.manifest;
  } catch (error) {
    throw new HermesError('broken_plugin', `${pjson.name} does not load: ${errorMessage(error)}`, {cause: error});
  }
}
