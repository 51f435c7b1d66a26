import {randomUUID} from 'node:crypto';
import {mkdirSync, readdirSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import {readTextIfExists, withFileLock, writeFileAtomic} from 'hermes/kit';
import {liveHolder, newClaim, resolveLinks} from 'hermes/shared';
import {parseJson} from '../board/model.ts';
import {overlap} from './folders.ts';

const RETRY_MS = 250;

type Mark = {folder: string; claim: string};

/** Drops the marks of dead processes on its way. */
function isOccupied(marks: string, folder: string): boolean {
  for (const path of readdirSync(marks).map((name) => join(marks, name))) {
    const mark = parseJson(readTextIfExists(path) ?? null) as Mark | null;
    if (!mark?.claim || !liveHolder(mark.claim)) rmSync(path, {force: true});
    else if (overlap(mark.folder, folder)) return true;
  }
  return false;
}

/**
 * Waits until no other worker is in the folder, and returns the function that frees it again. A board's queue keeps
 * its own workers apart, but it cannot see those of the other boards.
 */
export async function occupyFolder(root: string, path: string, signal: AbortSignal, onWait: () => void) {
  const marks = join(root, 'cache', 'kanban-folders');
  const own = join(marks, randomUUID());
  const mark: Mark = {folder: resolveLinks(path), claim: newClaim()};
  mkdirSync(marks, {recursive: true, mode: 0o700});
  const enter = () =>
    withFileLock(marks, () => {
      if (isOccupied(marks, mark.folder)) return false;
      writeFileAtomic(own, JSON.stringify(mark));
      return true;
    });
  for (let attempt = 0; !(await enter()); attempt++) {
    if (attempt === 0) onWait();
    await sleep(RETRY_MS, undefined, {signal});
  }
  return () => rmSync(own, {force: true});
}
