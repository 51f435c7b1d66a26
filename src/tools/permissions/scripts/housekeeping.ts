import {existsSync} from 'node:fs';
import {basename, dirname, isAbsolute, relative, sep} from 'node:path';
import {isInside} from '../../../kit/files.ts';
import {gitRoot} from '../../../kit/project.ts';
import {oneLine} from '../../../kit/text.ts';
import {dangerous, type Outcome, type Target} from '../commands/outcome.ts';
import {isFolder, locate, type Places} from '../places.ts';
import {isKnown} from '../shell/argument.ts';
import {pathsOf} from '../shell/files.ts';
import type {Step} from '../steps.ts';

const BUILD_WORDS = `dist build builds out output outputs target obj objs lib libs es esm cjs umd bin types typings deps
  coverage cov htmlcov tmp temp cache caches log logs gen generated release debug node_modules vendor venv pycache
  site next nuxt turbo tox egg eggs conftest bundle bundles compiled reports`.split(/\s+/);
const TOOL_FOLDERS = /^\.(cache|npm|m2|gradle)$/;
const EVERY_NAME = /^\.?\*+(\.\*)?$/;

/** Whether a path lies in a folder that builds and tests fill, going by names such as `dist` and `.pytest_cache`. */
function isBuildOutput(path: string, places: Places): boolean {
  const project = [places.cwd, gitRoot(places.cwd)].find((folder) => folder && isInside(folder, path));
  if (!project) return TOOL_FOLDERS.test(relative(places.userHome, path).split(sep)[0] ?? '');
  const isOutputName = (name: string) =>
    name === 'node_modules' || name.split(/[-_.]/).some((word) => BUILD_WORDS.includes(word));
  return relative(project, path).toLowerCase().split(sep).some(isOutputName);
}

/** The danger, if any, of deleting more than was meant. `mayBeLost` says that a `cd` before it may have failed. */
export function sweepOutcome({path}: Target, folders: readonly string[], mayBeLost: boolean, places: Places) {
  const mayHitOthers = (path.glob || folders.length > 1) && !isAbsolute(path.text);
  if (mayBeLost && mayHitOthers) return dangerous('deletes in the wrong folder if its cd fails');
  if (!path.glob || !EVERY_NAME.test(basename(path.text))) return undefined;
  const holdsWork = (folder: string) => {
    const swept = locate(folder);
    return isFolder(swept.real) && places.areaOf(swept) === 'inside' && !isBuildOutput(swept.real, places);
  };
  const parents = pathsOf({...path, text: dirname(path.text)}, folders);
  return parents.filter(isKnown).some(holdsWork) ? dangerous('deletes every file of a folder') : undefined;
}

/**
 * Scripts are full of variables and of tidying up, and asking about those would make every build ask. So in a script,
 * only what is certain and unusual counts. Confinement and checkpoints look after the rest.
 */
export const countsInScript = ({level, opaque, isCertain, isHousekeeping}: Outcome) =>
  level === 'dangerous' && (isCertain || !opaque) && !isHousekeeping;

/** What a write amounts to when a script makes it. */
export function writeInScript(step: Step, target: Target, places: Places): Step {
  const path = step.file?.real ?? '';
  const isGuarded = step.level === 'dangerous' && isInside(places.cwd, path);
  if (target.isSlight || (target.mustExist && !existsSync(path)) || (!isGuarded && isBuildOutput(path, places))) {
    return {...step, level: 'ordinary', changes: [], overwrites: false};
  }
  if (step.level === 'dangerous') return step;
  const deletesWork = target.deletes === 'tree' && step.file && places.areaOf(step.file) === 'inside';
  if (!deletesWork || !step.changes?.includes(path) || !isFolder(path)) return {...step, overwrites: false};
  return {...step, level: 'dangerous', reason: `deletes the folder ${oneLine(path, 200)}`, isOrdinaryIfIgnored: true};
}
