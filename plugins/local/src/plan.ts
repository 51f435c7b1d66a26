import {statSync} from 'node:fs';
import {totalmem} from 'node:os';
import {basename} from 'node:path';
import {type Download, HermesError, loadDownloads, type Profile} from 'hermes/kit';
import {formatBytes, smallModelSettings} from 'hermes/shared';
import {findListed, PROVIDER} from './catalogue.ts';
import type {EngineOptions} from './engine/engine.ts';
import {repositoryDownload} from './repository.ts';
import {runtimePackages} from './runtime-package.ts';
import {localSettings} from './settings.ts';
import {locateWeights} from './weights.ts';

/** Node, the vocabulary and llama.cpp's working space. */
const OVERHEAD = 0.5e9;

/** Throws when a model that takes this many bytes, window included, cannot fit in this machine or container. */
async function requireMemory(name: string, bytes: number): Promise<void> {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  if (bytes + OVERHEAD <= memory) return;
  const message = `${name} needs ${formatBytes(bytes + OVERHEAD)} of memory, and this machine has ${formatBytes(memory)}.`;
  throw new HermesError('not_enough_memory', message, {
    suggestion: `Choose a smaller model from \`hermes local list\`, or lower ${localSettings.contextLength.key}.`,
  });
}

/** What running a model takes, under a profile's settings. */
export interface Plan {
  name: string;
  runtime: Download;
  /** Empty for a file of the user's own. */
  weights: Download[];
  engine: EngineOptions;
  isSmall: boolean;
}

/** Models up to this size get the mode for small models. */
const SMALL = {billions: 9, bytes: 6e9};

export async function planModel(profile: Profile, name: string): Promise<Plan> {
  const hardware = profile.get(localSettings.gpu);
  const packages = runtimePackages(hardware);
  const runtime = (await loadDownloads()).npmPackages(profile, packages);
  const contextSize = windowSetting(profile);
  const admit = async (bytes: number, bytesPerToken: number) => {
    // A graphics card's own memory cannot be measured before llama.cpp is here.
    if (!['vulkan', 'cuda'].includes(hardware)) await requireMemory(name, bytes + bytesPerToken * contextSize);
  };
  const source = locateWeights(name, profile.env('HOME'));
  const weights = await downloadsFor(profile, name, source, admit);
  const path = 'path' in source ? source.path : (weights[0]?.path ?? '');
  const engine = {
    path,
    runtime: runtime.path,
    gpu: packages.gpu,
    offload: Boolean(packages.gpu) && hardware !== 'cpu',
    contextSize,
    threads: profile.get(localSettings.threads),
  };
  return {name, runtime, weights, engine, isSmall: profile.get(smallModelSettings.isSmall) ?? looksSmall(name, path)};
}

async function downloadsFor(
  profile: Profile,
  name: string,
  source: ReturnType<typeof locateWeights>,
  admit: (bytes: number, bytesPerToken: number) => Promise<void>,
): Promise<Download[]> {
  if ('path' in source) return [];
  const {downloadBytes: bytes, bytesPerToken = 0} = findListed(name) ?? {};
  if ('repository' in source) {
    return [
      await repositoryDownload(profile, source.repository, {
        bytes,
        admit: (model) => admit(model.bytes, model.bytesPerToken),
      }),
    ];
  }
  const {hubFile} = await loadDownloads();
  return source.hub.map((file) => {
    const download = hubFile(profile, {...file, bytes});
    const size: Download['size'] = async (options) => {
      const remaining = await download.size(options);
      // The parts of a split model are of about one size.
      await admit((remaining ?? 0) * source.hub.length, bytesPerToken);
      return remaining;
    };
    return {...download, size};
  });
}

/** `model.context_length` speaks only for the provider that its section names. */
function windowSetting(profile: Profile): number {
  const own = profile.resolve(localSettings.contextLength);
  const isOurs = String(profile.read('model.provider')).trim().toLowerCase() === PROVIDER;
  if (own.source !== 'default' || !isOurs) return own.value;
  return profile.get({key: 'model.context_length', type: 'integer', description: ''}) || own.value;
}

/** The name goes first, since it is known before the download. */
function looksSmall(name: string, path: string): boolean {
  const billions = /(?:^|[^\da-z.])(\d+(?:\.\d+)?)b(?![a-z])/i.exec(basename(name))?.[1];
  if (billions) return Number(billions) <= SMALL.billions;
  return (statSync(path, {throwIfNoEntry: false})?.size ?? 0) <= SMALL.bytes;
}
