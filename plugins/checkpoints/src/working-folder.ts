import {relative} from 'node:path';
import type {PluginApi, Profile} from 'hermes/kit';
import {isInside} from 'hermes/shared';
import type {Change} from './folder/changes.ts';
import {bare, type Entries, entryAt, hasContent, isHeld} from './folder/entries.ts';
import {readable} from './folder/names.ts';
import {leaveOutLargest, Scanner} from './folder/scan.ts';
import {limitsOf} from './settings.ts';

/** With the ssh back end, a folder of the same name here is another folder. */
export const isRemote = (api: PluginApi) => api.childEnv().TERMINAL_ENV?.toLowerCase() === 'ssh';

/** A path as the user knows it. */
export const nameIn = (root: string, path: string) => readable(isInside(root, path) ? relative(root, path) : path);

export const isOfFile = ({before, after}: Change) =>
  [before, after].some(hasContent) || (before.kind !== 'folder' && after.kind !== 'folder');

/** The present state of all that `saved` knows of: `whole`, and by name whatever that scan left out. */
export async function presentStateOf(profile: Profile, root: string, saved: Entries, whole: Entries) {
  const hasOutgrown = saved.has(root) && whole.size === 0;

  const missed: string[] = [];
  for (const [path, {kind}] of saved) {
    const now = entryAt(whole, path);
    const isNeedless = kind === 'ignored' || (kind === 'folder' && hasOutgrown);
    if (!isHeld(now) && !isNeedless && (kind !== 'unsaved' || now.kind === 'ignored')) missed.push(path);
  }
  const named = await new Scanner(profile, root).named(missed.sort(), whole);
  leaveOutLargest(named, limitsOf(profile).named.bytes);

  const present = missed.length === 0 && !hasOutgrown ? whole : new Map([...whole, ...named]);
  // Whatever could not be looked at must not pass for unchanged.
  const unseen = missed.filter((path) => hasContent(entryAt(saved, path)) && entryAt(present, path).kind === 'ignored');
  for (const path of hasOutgrown ? [root, ...unseen] : unseen) present.set(path, {...bare('unsaved'), size: -1});
  return {named, present};
}
