import {mkdirSync, writeFileSync} from 'node:fs';
import {devNull} from 'node:os';
import {join} from 'node:path';
import {HermesError} from 'hermes/kit';
import {runGit} from 'hermes/shared';
import type {Entry} from '../folder/entries.ts';
import {pathFrom} from '../folder/names.ts';
import type {Repository} from '../folder/repository.ts';

type Environment = Record<string, string>;

interface GitOptions {
  input?: string[];
  env?: Environment;
  signal?: AbortSignal | undefined;
}

/** A bare git repository of Hermes's own, which holds content that git had compressed already. */
export class GitObjects {
  readonly #folder: string;
  readonly #env: Environment;

  constructor(folder: string, env: Environment) {
    this.#folder = folder;
    this.#env = Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('GIT_')));
  }

  /** Runs git without the user's settings. */
  run(args: string[], options: GitOptions = {}): Promise<Buffer> {
    const env = {GIT_DIR: this.#folder, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1', ...options.env};
    return this.#git(args, this.#folder, {...options, env});
  }

  /**
   * Copies the blobs that the user's repository has of these files, which is much faster than reading each of them.
   * They are copies, so `git gc` or a deleted `.git` takes nothing away. Returns each copied file with its blob.
   */
  async copyFrom(
    repository: Repository,
    files: [string, Entry][],
    signal?: AbortSignal,
  ): Promise<{entry: Entry; blob: string}[]> {
    // Git lists these on another core while its index is matched here.
    const listing = this.#filteredFiles(repository, signal).catch(() => undefined);
    const indexed = files.flatMap(([path, entry]) => {
      const blob = repository.blobOf(path, entry);
      return blob ? [{way: repository.wayTo(path), entry, blob}] : [];
    });
    if (indexed.length === 0) return [];
    for (const name of ['objects/pack', 'refs']) mkdirSync(join(this.#folder, name), {recursive: true});
    writeFileSync(join(this.#folder, 'HEAD'), 'ref: refs/heads/none\n');

    const env = {GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(repository.sharedFolder, 'objects'))};
    const options = {input: indexed.map(({blob}) => blob), env, signal};
    const runs = [
      this.run(['pack-objects', '-q', '--window=0', '--compression=1', 'objects/pack/pack'], options),
      this.run(['cat-file', '--batch-check=%(objectsize)', '--buffer'], options),
      listing,
    ] as const;
    // When one fails, no other may go on writing in the store.
    await Promise.allSettled(runs);
    const [, report, filtered] = await Promise.all(runs);
    if (!filtered) return [];
    // A blob is the file's exact bytes unless git converted them, and converting line endings changes the size.
    const sizes = report.toString().split('\n');
    return indexed.filter(({way, entry}, index) => sizes[index] === String(entry.size) && !filtered.has(way));
  }

  async read(blobs: string[]): Promise<Map<string, Buffer>> {
    const output = await this.run(['cat-file', '--batch=%(objectsize)', '--buffer'], {input: blobs});
    const contents = new Map<string, Buffer>();
    let at = 0;
    for (const blob of blobs) {
      const start = output.indexOf('\n', at) + 1;
      // For an object that is missing, the line is no number and no content follows.
      const size = Number(output.toString('latin1', at, start));
      if (size >= 0) contents.set(blob, output.subarray(start, start + size));
      at = size >= 0 ? start + size + 1 : start;
    }
    return contents;
  }

  async #filteredFiles({top}: Repository, signal?: AbortSignal): Promise<Set<string>> {
    const args = ['ls-files', '-z', ':(exclude,attr:!filter !ident !working-tree-encoding)'];
    return new Set((await this.#git(args, top, {signal})).toString('latin1').split('\0').map(pathFrom));
  }

  async #git(args: string[], cwd: string, {input, env, signal}: GitOptions): Promise<Buffer> {
    const lines = input && [...input, ''].join('\n');
    const {stdout, failure} = await runGit(args, {cwd, env: this.#env, variables: env, input: lines, signal});
    if (failure) throw new HermesError('checkpoint_failed', `git ${args[0]} failed: ${failure}`);
    return stdout;
  }
}
