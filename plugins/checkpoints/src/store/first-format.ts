import {lstatSync} from 'node:fs';
import {onDisk} from 'hermes/shared';
import {bare, type Entries, type Entry, isHeld} from '../folder/entries.ts';
import {pathFrom} from '../folder/names.ts';
import type {GitObjects} from './git-objects.ts';
import {addWhole, type CheckpointRow, type Database} from './tables.ts';

/** The name by which entries refer to a store of the first format: a git repository with a commit for each checkpoint. */
export const FIRST_FORMAT_PACK = 'first-format';

const KINDS: Record<string, Pick<Entry, 'kind' | 'mode'>> = {
  '040000': {kind: 'folder', mode: 0o755},
  '100644': {kind: 'file', mode: 0o644},
  '100755': {kind: 'file', mode: 0o755},
  '120000': {kind: 'link', mode: 0},
};

async function entriesOf(git: GitObjects, commit: string, root: string): Promise<Entries> {
  const entries: Entries = new Map([[root, {...bare('folder'), mode: 0o755}]]);
  const listing = (await git.run(['ls-tree', '-r', '-t', '-l', '-z', commit])).toString('latin1');
  for (const [, mode = '', blob, size, way = ''] of listing.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]+)/g)) {
    const content = size === '-' ? {} : {size: Number(size), blob, pack: FIRST_FORMAT_PACK};
    entries.set(`${root}/${pathFrom(way)}`, {...bare('ignored'), ...KINDS[mode], ...content});
  }
  return entries;
}

/** Lists the old store's checkpoints in the database, under the ids that they had. Their content stays where it is. */
export async function importFirstFormat(db: Database, git: GitObjects, root: string): Promise<void> {
  const format = '--format=%(objectname) %(creatordate:iso-strict) %(subject)';
  const refs = (await git.run(['for-each-ref', '--sort=refname', format, 'refs/checkpoints'])).toString();
  let newest: Entries = new Map();
  for (const [, commit = '', date = '', label = ''] of refs.matchAll(/^(\S+) (\S+) (.*)/gm)) {
    const {serial} = await db
      .insertInto('checkpoints')
      .values({id: commit.slice(0, 10), created_at: new Date(date).toISOString(), label, origin: 'git', is_whole: 1})
      .returning('serial')
      .executeTakeFirstOrThrow();
    const entries = await entriesOf(git, commit, root);
    await addWhole(db, serial, entries, newest);
    newest = entries;
  }
}

/**
 * Fills in what such a checkpoint did not record. A file keeps its present mode, but for the executable bits,
 * and one that is older than the checkpoint was left out of it.
 */
export function completeFirstFormat({created_at}: CheckpointRow, saved: Entries, present: Entries): void {
  for (const [path, now] of present) {
    const old = saved.get(path);
    if (old?.kind === now.kind) {
      const executable = old.mode & 0o100 ? (now.mode & 0o444) >> 2 : 0;
      const keepsMode = now.kind !== 'file' || (old.mode & 0o100) === (now.mode & 0o100);
      old.mode = keepsMode ? now.mode : (now.mode & ~0o111) | executable;
    } else if (!old && isHeld(now)) {
      const born = lstatSync(onDisk(path), {throwIfNoEntry: false})?.birthtimeMs;
      if (born && born < Date.parse(created_at)) saved.set(path, bare('ignored'));
    }
  }
}
