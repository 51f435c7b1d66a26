import {existsSync, readdirSync, rmSync, statSync} from 'node:fs';
import {basename, dirname, join} from 'node:path';
import {loadDownloads, type Profile} from 'hermes/kit';
import {CATALOGUE, findListed} from './catalogue.ts';
import {type Plan, planModel} from './plan.ts';
import {CONVERTED} from './repository.ts';

/** The names of the catalogue's models, and of whatever else has been downloaded. */
export async function modelNames(profile: Profile): Promise<string[]> {
  const folder = join((await loadDownloads()).downloadsFolder(profile), 'models');
  const files = existsSync(folder) ? readdirSync(folder, {recursive: true, encoding: 'utf8'}) : [];
  const others = files
    .filter((file) => /^[^/]+\/[^/]+\/.+\.gguf$/i.test(file) && !/-(?!00001)\d{5}-of-/.test(file))
    .map((file) => (basename(file) === CONVERTED ? dirname(file) : withRevision(file)));
  return [...CATALOGUE.map(({name}) => name), ...others.filter((name) => !findListed(name)).sort()];
}

/** Only an address can name a file of another revision than `main`. */
const withRevision = (file: string) =>
  file.replace(
    /^([^/]+\/[^/@]+)@([^/]+)/,
    (_, repository, revision) => `https://huggingface.co/${repository}/blob/${decodeURIComponent(revision)}`,
  );

/** What Hermes has downloaded for a model, unfinished parts included. Never a file of the user's own. */
function storedFiles({weights}: Plan): string[] {
  return weights.flatMap(({path}) => {
    const names = existsSync(dirname(path)) ? readdirSync(dirname(path)) : [];
    const isSource = (name: string) => basename(path) === CONVERTED && name.includes('.safetensors');
    return names
      .filter((name) => name.startsWith(basename(path)) || isSource(name))
      .map((name) => join(dirname(path), name));
  });
}

const totalBytes = (files: string[]) =>
  files.reduce((sum, file) => sum + (statSync(file, {throwIfNoEntry: false})?.size ?? 0), 0);

export async function describeModel(profile: Profile, name: string) {
  const plan = await planModel(profile, name);
  const files = storedFiles(plan);
  const isWhole = plan.weights.every((download) => download.isPresent());
  return {
    name,
    state: isWhole ? 'downloaded' : files.length > 0 ? 'partial' : 'absent',
    disk_bytes: totalBytes(files),
    download_bytes: findListed(name)?.downloadBytes ?? null,
    path: plan.engine.path,
  };
}

/** Returns the bytes that this freed. */
export function deleteStored(plan: Plan): number {
  const files = storedFiles(plan);
  const bytes = totalBytes(files);
  for (const file of files) rmSync(file, {force: true});
  return bytes;
}
