import {lstatSync, mkdirSync, mkdtempSync, renameSync, rmSync} from 'node:fs';
import {dirname, join} from 'node:path';
import type {CopyDatabase} from '../kit/database.ts';
import {writeFileAtomic} from '../kit/files.ts';
import {withFileLock} from '../kit/lock.ts';
import type {Environment, ProfileLocation} from '../kit/profile.ts';
import {errorMessage, UsageError} from '../protocol/errors.ts';
import {modelSettings} from '../providers/settings.ts';
import {copyHome, copySettings} from './clone.ts';
import {
  activeProfile,
  activeProfilePath,
  DEFAULT_PROFILE,
  PROFILE_NAME,
  profileAt,
  requireProfile,
} from './location.ts';
import {openProfile} from './profile.ts';

const RESERVED_NAMES = [DEFAULT_PROFILE, 'hermes', 'test', 'tmp', 'root', 'sudo'];

export const findProfile = (root: string, name: string) => requireProfile(profileAt(root, name));

/** Works for a profile whose files are broken too; `error` then says how. */
export function describeProfile(location: ProfileLocation, env: Environment) {
  const summary = {
    name: location.name,
    home: location.home,
    active: activeProfile(location.root).name === location.name,
  };
  try {
    const profile = openProfile({location, env, cwd: location.home});
    const model = profile.get(modelSettings.model) ?? null;
    return {...summary, model, provider: profile.get(modelSettings.provider), error: null};
  } catch (error) {
    return {...summary, model: null, provider: null, error: errorMessage(error)};
  }
}

function vacantProfile(root: string, name: string): ProfileLocation {
  const location = profileAt(root, name);
  if (!PROFILE_NAME.test(location.name) || RESERVED_NAMES.includes(location.name)) {
    throw new UsageError('invalid_profile_name', `A profile cannot be named "${name}".`, {
      suggestion: `Use up to 64 of a-z, 0-9, - and _, starting with a letter or digit. Reserved: ${RESERVED_NAMES.join(', ')}.`,
    });
  }
  if (lstatSync(location.home, {throwIfNoEntry: false})) {
    throw new UsageError('profile_exists', `The profile "${location.name}" exists already.`, {
      suggestion: 'Choose another name, or delete that profile first.',
    });
  }
  return location;
}

/** Any existing profile but the default one, whose folder holds all the others. */
export function findRemovableProfile(root: string, name: string): ProfileLocation {
  const location = findProfile(root, name);
  if (location.name !== DEFAULT_PROFILE) return location;
  throw new UsageError('default_profile', 'The default profile cannot be renamed or deleted.', {
    suggestion: 'To copy it under another name, run `hermes profile create NAME --clone-from default --clone-all`.',
  });
}

const changeProfiles = <T>(root: string, change: () => T) => withFileLock(activeProfilePath(root), change);

function writeActive({root, name}: ProfileLocation): void {
  if (name === DEFAULT_PROFILE) rmSync(activeProfilePath(root), {force: true});
  else writeFileAtomic(activeProfilePath(root), `${name}\n`);
}

export function useProfile(root: string, name: string): Promise<ProfileLocation> {
  return changeProfiles(root, () => {
    const location = findProfile(root, name);
    writeActive(location);
    return location;
  });
}

type Clone = {source: ProfileLocation} & ({everything?: false} | {everything: true; copyDatabase: CopyDatabase});

/** The folder gets its name only when it is complete, so an interrupted copy leaves no half profile. */
export async function createProfile(root: string, name: string, clone?: Clone): Promise<ProfileLocation> {
  const location = vacantProfile(root, name);
  mkdirSync(dirname(location.home), {recursive: true, mode: 0o700});
  const draft = mkdtempSync(join(dirname(location.home), '.new-'));
  try {
    if (clone) copySettings(clone.source.home, draft);
    if (clone?.everything) await copyHome(clone.source.home, draft, clone.copyDatabase);
    await changeProfiles(root, () => renameSync(draft, vacantProfile(root, name).home));
  } finally {
    rmSync(draft, {recursive: true, force: true});
  }
  return location;
}

export function renameProfile(root: string, oldName: string, newName: string) {
  return changeProfiles(root, () => {
    const [from, to] = [findRemovableProfile(root, oldName), vacantProfile(root, newName)];
    renameSync(from.home, to.home);
    if (activeProfile(root).name === from.name) writeActive(to);
    return {from, to};
  });
}

export function deleteProfile({root, name, home}: ProfileLocation): Promise<void> {
  return changeProfiles(root, () => {
    if (activeProfile(root).name === name) writeActive(profileAt(root, DEFAULT_PROFILE));
    rmSync(home, {recursive: true, force: true});
  });
}
