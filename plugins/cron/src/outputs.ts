import {readdirSync, rmSync} from 'node:fs';
import {basename, dirname, join} from 'node:path';
import {readTextIfExists, writeFileAtomic} from 'hermes/kit';
import {cronFolder, type Job} from './job-file.ts';

export function newOutputPath(home: string, job: Job): string {
  const name = `${new Date().toISOString().replace('T', '_').replaceAll(':', '-')}.md`;
  return join(cronFolder(home), 'output', job.id.replace(/[^\w-]/g, '_'), name);
}

/**
 * Saves an output, and deletes the oldest beyond `kept`. Their order is written down, because the times in their
 * names mislead once the clock has been corrected.
 */
export function saveOutput(path: string, text: string, kept: number): void {
  writeFileAtomic(path, text, {mode: 0o600});
  const folder = dirname(path);
  const orderFile = join(folder, '.order');
  const known = [...(readTextIfExists(orderFile)?.split('\n') ?? []), basename(path)];
  const names = readdirSync(folder)
    .filter((name) => name.endsWith('.md'))
    .sort()
    .sort((a, b) => known.lastIndexOf(a) - known.lastIndexOf(b));
  writeFileAtomic(orderFile, names.slice(-kept).join('\n'), {mode: 0o600});
  for (const old of names.slice(0, -kept)) rmSync(join(folder, old), {force: true});
}
