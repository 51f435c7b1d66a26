import {readdirSync} from 'node:fs';
import {join} from 'node:path';
import {inert, type Profile, UsageError} from 'hermes/kit';
import {errorCode, errorMessage, oneLine} from 'hermes/shared';
import {colorDepth} from './color.ts';
import {DEFAULT_SKIN, type Skin} from './default-skin.ts';
import {skinSettings} from './settings.ts';
import {readSkinFile} from './skin-file.ts';
import {createTheme, type Theme} from './theme.ts';

export type {ColorKey} from './default-skin.ts';
export {skinSettings, type Theme};

const EXTENSION = /\.ya?ml$/i;

interface SkinPlace {
  name: string;
  source: 'built-in' | 'user';
  path: string | null;
}

export interface SkinEntry extends SkinPlace {
  description: string;
  active: boolean;
  /** Why the skin cannot be used. */
  error: string | null;
}

export interface ThemeOptions {
  profile: Profile;
  /** `display.skin` when absent. */
  name?: string;
  /** The folder that Hermes is installed in. */
  root: string;
  stream: {isTTY?: boolean};
}

function skinsIn(folder: string, source: SkinPlace['source']): SkinPlace[] {
  try {
    return readdirSync(folder)
      .filter((file) => EXTENSION.test(file) && !file.startsWith('.'))
      .sort()
      .map((file) => ({name: inert(file.replace(EXTENSION, '')), source, path: join(folder, file)}));
  } catch (cause) {
    if (['ENOENT', 'ENOTDIR'].includes(errorCode(cause) ?? '')) return [];
    throw new UsageError('invalid_skin', `Cannot read ${folder}: ${errorMessage(cause)}.`, {cause});
  }
}

const idOf = (name: string) => name.trim().replace(EXTENSION, '').normalize().toLowerCase();

/** A user's skin replaces the built-in one of the same name. */
function findSkins(profile: Profile, root: string): Map<string, SkinPlace> {
  const places: SkinPlace[] = [
    {name: 'default', source: 'built-in', path: null},
    ...skinsIn(join(root, 'plugins', 'chat', 'assets', 'skins'), 'built-in'),
    ...skinsIn(join(profile.home, 'skins'), 'user'),
  ];
  return new Map(places.map((place) => [idOf(place.name), place]));
}

const read = ({name, path}: SkinPlace) => (path ? readSkinFile(name, path) : {skin: DEFAULT_SKIN, warnings: []});

/** Throws a `UsageError` when the skin is unknown or bad. */
export function openSkin(profile: Profile, root: string, name: string): {skin: Skin; warnings: string[]} {
  const skins = findSkins(profile, root);
  const place = skins.get(idOf(name) || 'default');
  if (place) return read(place);
  throw new UsageError('unknown_skin', `There is no skin "${oneLine(name, 60)}".`, {
    suggestion: `Choose one of: ${[...skins.values()].map((skin) => skin.name).join(', ')}.`,
  });
}

export function themeFor(skin: Skin, profile: Profile, stream: ThemeOptions['stream']): Theme {
  return createTheme(
    skin,
    colorDepth(stream, (name) => profile.env(name)),
  );
}

/** Never fails: a skin that cannot be used gives the default one and a warning. */
export function loadTheme({profile, name, root, stream}: ThemeOptions): {theme: Theme; warnings: string[]} {
  try {
    const {skin, warnings} = openSkin(profile, root, name ?? profile.get(skinSettings.skin));
    return {theme: themeFor(skin, profile, stream), warnings};
  } catch (error) {
    return {
      theme: themeFor(DEFAULT_SKIN, profile, stream),
      warnings: [`${errorMessage(error)} Using the default skin.`],
    };
  }
}

export function listSkins(profile: Profile, root: string): SkinEntry[] {
  const active = idOf(loadTheme({profile, root, stream: {}}).theme.name);
  return [...findSkins(profile, root)].map(([id, place]) => {
    try {
      return {...place, description: read(place).skin.description, active: id === active, error: null};
    } catch (error) {
      return {...place, description: '', active: false, error: errorMessage(error)};
    }
  });
}
