import {lstatSync, mkdirSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {HermesError} from '../protocol/errors.ts';
import type {Profile} from './profile.ts';

/** Where this user's ephemeral runs keep what makes work safe, such as checkpoints. It outlives each run. */
export const ephemeralPlace = () => join(tmpdir(), `hermes-ephemeral-${process.getuid?.() ?? 'user'}`);

function folderFor(home: string): string {
  const {createHash} = process.getBuiltinModule('node:crypto');
  return join(ephemeralPlace(), createHash('sha256').update(home).digest('hex').slice(0, 16));
}

/** Undefined when there is no such place. In a shared temporary folder, anybody can take its name. */
function isPlaceOurs(): boolean | undefined {
  try {
    const stats = lstatSync(ephemeralPlace());
    return stats.isDirectory() && (!process.getuid || (stats.uid === process.getuid() && !(stats.mode & 0o077)));
  } catch {
    return undefined;
  }
}

/** The `stateHome` that earlier ephemeral runs of a home may have written to. */
export const findEphemeralState = (home: string) => (isPlaceOurs() ? folderFor(home) : undefined);

export function makeEphemeralState(home: string): string {
  try {
    mkdirSync(ephemeralPlace(), {mode: 0o700});
  } catch {
    // It exists, or nothing can be written there either, which each writer reports in its own way.
  }
  if (isPlaceOurs() !== false) return folderFor(home);
  throw new HermesError('unsafe_folder', `${ephemeralPlace()} is not a private folder of yours.`, {
    suggestion: 'Remove it, or set TMPDIR to another folder.',
  });
}

/** `what` is the subject of the message, such as "The scheduled jobs". */
export function unchangeable(what: string): HermesError {
  return new HermesError('ephemeral', `${what} cannot be changed, because this run writes nothing in the home.`, {
    suggestion: 'Do it in a run without --ephemeral.',
  });
}

/** Call it before a change to the home that the user would count on later. */
export function requireLasting(profile: Pick<Profile, 'ephemeral'>, what: string): void {
  if (profile.ephemeral) throw unchangeable(what);
}
