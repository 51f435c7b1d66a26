import {blobOf, type Entries, type Entry, entryAt, hasContent, hasSameStamp, isHeld, readContent} from './entries.ts';

export interface Change {
  path: string;
  before: Entry;
  after: Entry;
}

/** For two files, or two links. One that is on disk now, and has not been read, is read only if need be. */
export function hasSameContent({path, before, after}: Change): boolean {
  if (before.kind !== after.kind || before.size !== after.size) return false;
  if (hasSameStamp(before, after)) return true;
  try {
    return before.blob === (after.blob ?? blobOf(readContent(path, after)));
  } catch {
    return false;
  }
}

function differs(change: Change): boolean {
  const {before, after} = change;
  if (before.kind === 'ignored' || after.kind === 'ignored') return false;
  if (before.kind === 'unsaved' || after.kind === 'unsaved') {
    const isTouched = before.stamp !== 0 && after.stamp !== 0 && before.stamp !== after.stamp;
    return isTouched || before.size !== after.size || [before, after].some(({kind}) => kind === 'absent');
  }
  if (before.kind !== after.kind) return true;
  return isHeld(before) && (before.mode !== after.mode || (hasContent(before) && !hasSameContent(change)));
}

/** What differs between a saved state and the present one, with each folder before what is in it. */
export function changesBetween(saved: Entries, present: Entries): Change[] {
  const changes: Change[] = [];
  const compare = (change: Change) => differs(change) && changes.push(change);
  for (const [path, before] of saved) compare({path, before, after: entryAt(present, path)});
  for (const [path, after] of present) if (!saved.has(path)) compare({path, before: entryAt(saved, path), after});
  return changes.sort((a, b) => (a.path < b.path ? -1 : 1));
}
