import {existsSync, rmSync} from 'node:fs';
import {type Download, type FetchOptions, loadDownloads, type Profile, UsageError} from 'hermes/kit';
import {formatBytes} from 'hermes/shared';
import type {Blueprint} from './convert/blueprint.ts';

/** The name of the converted file, in the repository's folder. */
export const CONVERTED = 'hermes-converted.gguf';

export interface RepositoryOptions {
  /** Roughly what has to be downloaded, where that is known in advance. */
  bytes: number | undefined;
  /** Sees the model before its weights are fetched, and refuses it by throwing. */
  admit(blueprint: Blueprint): Promise<void>;
}

/** A repository of safetensors, which is fetched, converted to GGUF, and then kept only in that form. */
export async function repositoryDownload(
  profile: Profile,
  repository: string,
  {bytes, admit}: RepositoryOptions,
): Promise<Download> {
  const {hubFile, progressLines, readHubText, requireRoom} = await loadDownloads();
  const {path} = hubFile(profile, {repository, file: CONVERTED});
  let known: {blueprint: Blueprint; shards: Download[]} | undefined;

  async function inspect(options: Omit<FetchOptions, 'onProgress'>) {
    const readText = (file: string) => readHubText(profile, {repository, file}, options);
    const blueprint = await (await import('./convert/blueprint.ts')).readBlueprint(repository, readText);
    await admit(blueprint);
    const files = shardNames(repository, await readText('model.safetensors.index.json'));
    known = {blueprint, shards: files.map((file) => hubFile(profile, {repository, file}))};
    return known;
  }

  return {
    label: `${repository} from Hugging Face`,
    path,
    bytes,
    isPresent: () => existsSync(path),
    async size(options) {
      const {blueprint, shards} = await inspect(options);
      const sizes = await Promise.all(shards.map((shard) => (shard.isPresent() ? 0 : shard.size(options))));
      const total = sizes.reduce<number>((sum, size) => sum + (size ?? 0), 0);
      requireRoom(`Converting ${repository}`, path, total + blueprint.bytes);
      return total;
    },
    async fetch(options) {
      const {blueprint, shards} = known ?? (await inspect(options));
      const {signal, report} = options;
      for (const [index, shard] of shards.entries()) {
        if (shard.isPresent()) continue;
        if (shards.length > 1) report(`Part ${index + 1} of ${shards.length}…`);
        await shard.fetch({signal, report, onProgress: progressLines(report)});
      }
      report(`Converting it to GGUF (${formatBytes(blueprint.bytes)}). This happens only once…`);
      const paths = shards.map((shard) => shard.path);
      const {convert} = await import('./convert/convert.ts');
      await convert(paths, blueprint, path, {signal, onProgress: progressLines(report)});
      for (const shard of paths) rmSync(shard);
    },
  };
}

function shardNames(repository: string, index: string | undefined): string[] {
  if (index === undefined) return ['model.safetensors'];
  try {
    return [...new Set(Object.values(JSON.parse(index).weight_map).map(String))].sort();
  } catch (cause) {
    throw new UsageError('unsupported_model', `Hermes cannot convert ${repository}: its index of weights is damaged.`, {
      cause,
    });
  }
}
