import {existsSync, realpathSync, statSync} from 'node:fs';
import {isAbsolute, join, relative, resolve, sep} from 'node:path';
import {HermesError, readTextIfExists} from 'hermes/kit';
import {isEscaped, isInside, oneLine} from 'hermes/shared';
import type {Skill} from './catalog.ts';
import {MAX_DOCUMENT_BYTES} from './document.ts';
import {FOREIGN} from './scan.ts';
import {walk} from './tree.ts';

const MAX_LISTED = 200;

const isHidden = (path: string) => path.split(/[\\/]/).some((part) => part.startsWith('.') || FOREIGN.has(part));

/** A path within a skill, in the form that trees use. */
export function pathWithin(folder: string, path: string): string {
  const way = relative(folder, resolve(folder, path));
  if (way && !isAbsolute(way) && !isHidden(way)) return way.split(sep).join('/');
  throw new HermesError('outside_skill', `"${oneLine(path, 200)}" is hidden, or not within the skill's folder.`);
}

/** The skill's files that the model can ask for. It cannot type a name that is not UTF-8, so those are left out. */
export function listFiles({folder}: Skill): string[] {
  const files: string[] = [];
  for (const path of walk(folder)) if (!isHidden(path) && !isEscaped(path) && files.push(path) === MAX_LISTED) break;
  return files;
}

/** The text of SKILL.md or of another file. Only the SKILL.md of the user's own skills may link to elsewhere. */
export function readSkillFile(skill: Skill, path?: string): string {
  const file = path ? join(skill.folder, pathWithin(skill.folder, path)) : skill.file;
  if (!existsSync(file) || !statSync(file).isFile()) {
    throw new HermesError('no_such_file', `${skill.name} has no file ${path}. It has: ${listFiles(skill).join(', ')}`);
  }
  const mayLinkOut = file === skill.file && skill.place !== 'project';
  if (!mayLinkOut && !isInside(realpathSync(skill.folder), realpathSync(file))) {
    throw new HermesError('outside_skill', `${file} is a link that leads out of the skill's folder.`);
  }
  const text = statSync(file).size > MAX_DOCUMENT_BYTES ? undefined : readTextIfExists(file);
  if (text === undefined || text.includes('\0')) {
    throw new HermesError('not_text', `${file} is binary or larger than 1 MiB.`);
  }
  return text;
}
