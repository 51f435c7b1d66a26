import {
  chmodSync,
  lchownSync,
  lstatSync,
  mkdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import {dirname} from 'node:path';
import {errorCode, errorMessage, onDisk} from 'hermes/shared';
import {type Change, hasSameContent} from './changes.ts';
import {type Entry, hasContent, isHeld} from './entries.ts';
import {isBehindLink, pacer} from './scan.ts';

/** Always the same name, so that running a killed rollback again clears it away. */
export const DRAFT = '.hermes-rollback';
const IN_THE_WAY = 'something that no checkpoint holds is in its place';

export interface Outcome {
  restored: string[];
  removed: string[];
  /** What could not be put back, each with the reason. */
  failed: Map<string, string>;
}

type ContentsOf = (files: Change[]) => AsyncIterable<[Change, Buffer | undefined]>;

const statOf = (path: string) => lstatSync(onDisk(path), {throwIfNoEntry: false});

/** What root makes must not be taken away from the folder's owner. */
function keepOwner(made: string, path: string): void {
  const owner = process.getuid?.() === 0 && ((made !== path && statOf(path)) || statOf(dirname(path)));
  if (owner && (owner.uid || owner.gid)) lchownSync(onDisk(made), owner.uid, owner.gid);
}

function replace(path: string, {kind, mode}: Entry, content: Buffer): void {
  const draft = `${dirname(path)}/${DRAFT}`;
  mkdirSync(onDisk(dirname(path)), {recursive: true});
  rmSync(onDisk(draft), {force: true});
  try {
    if (kind === 'link') symlinkSync(content, onDisk(draft));
    else writeFileSync(onDisk(draft), content, {flag: 'wx', mode: 0o600});
    keepOwner(draft, path);
    if (kind === 'file') chmodSync(onDisk(draft), mode);
    renameSync(onDisk(draft), onDisk(path));
  } catch (error) {
    rmSync(onDisk(draft), {force: true});
    throw error;
  }
}

/** Makes the changes undone. It removes or overwrites only what `after` holds, which the caller has saved. */
export async function putBack(changes: Change[], contentsOf: ContentsOf): Promise<Outcome> {
  const outcome: Outcome = {restored: [], removed: [], failed: new Map()};
  const folderModes = new Map<string, number>();
  const pace = pacer();

  /** Works in a read-only folder too, and never through a link. */
  async function attempt(path: string, step: () => unknown): Promise<void> {
    await pace();
    try {
      if (isBehindLink(path)) return void outcome.failed.set(path, IN_THE_WAY);
      const folder = statOf(dirname(path));
      if (folder?.isDirectory() && (folder.mode & 0o300) !== 0o300) {
        if (!folderModes.has(dirname(path))) folderModes.set(dirname(path), folder.mode);
        chmodSync(onDisk(dirname(path)), folder.mode | 0o700);
      }
      step();
    } catch (error) {
      const isBlocked = ['EISDIR', 'ENOTDIR', 'EEXIST'].includes(errorCode(error) ?? '');
      outcome.failed.set(path, isBlocked ? IN_THE_WAY : errorMessage(error));
    }
  }

  for (const {path, before, after} of changes.toReversed()) {
    const isReplaceable = before.kind === after.kind || (hasContent(before) && hasContent(after));
    if (!isHeld(after) || before.kind === 'unsaved' || isReplaceable) continue;
    await attempt(path, () => {
      if (after.kind === 'folder') return removeIfEmpty(path);
      unlinkSync(onDisk(path));
      return outcome.removed.unshift(path);
    });
  }

  const files: Change[] = [];
  for (const change of changes.filter(({before}) => isHeld(before))) {
    const {path, before, after} = change;
    if (after.kind === 'unsaved') outcome.failed.set(path, 'what is there now is too large to save, or cannot be read');
    else if (before.kind === 'folder') {
      await attempt(path, () => {
        if (after.kind !== 'folder' && mkdirSync(onDisk(path), {recursive: true, mode: 0o700})) keepOwner(path, path);
        folderModes.set(path, before.mode);
      });
    } else if (hasSameContent(change)) {
      await attempt(path, () => {
        chmodSync(onDisk(path), before.mode);
        outcome.restored.push(path);
      });
    } else files.push(change);
  }
  for await (const [{path, before}, content] of contentsOf(files)) {
    await attempt(path, () => {
      if (!content) return outcome.failed.set(path, 'its saved copy is damaged');
      replace(path, before, content);
      return outcome.restored.push(path);
    });
  }

  // Last, and from the inside out, since a mode may shut a folder.
  for (const [path, mode] of [...folderModes].sort(([a], [b]) => b.length - a.length)) {
    try {
      if (statOf(path)?.isDirectory()) chmodSync(onDisk(path), mode);
    } catch (error) {
      outcome.failed.set(path, errorMessage(error));
    }
  }
  outcome.restored.sort();
  return outcome;
}

/** A folder that still holds something ignored or unsaved stays. */
function removeIfEmpty(path: string): void {
  try {
    rmdirSync(onDisk(path));
  } catch (error) {
    if (errorCode(error) !== 'ENOTEMPTY') throw error;
  }
}
