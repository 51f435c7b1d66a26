import type {Target} from '../commands/outcome.ts';
import {type Argument, literal} from '../shell/argument.ts';

/** A path that leads up, from the root or from the home, bare or inside a call such as `Path(…)`. */
const PATH = String.raw`(?:[\w.]{0,30}(?:Path|expanduser|abspath|resolve)\(\s*)?['"]((?:\.\.|~)?/[^'"\n{$]{1,500}|\.\.)['"]`;
const PATH_OR_NAME = String.raw`(?:${PATH}\)?|\b(\w+))`;
const CONSTANT = new RegExp(String.raw`\b(\w+) ?= ?${PATH}\)?;?[ \t]*(?=$|;|#|//)`, 'gm');

/** The calls of Python, JavaScript and their like that change a file, each with what it does to that file. */
const CHANGING_CALLS: [RegExp, Target['deletes']][] = [
  [new RegExp(String.raw`\b(?:rmtree|rm_rf|rimraf|rm(?:dir)?(?:Sync)?)\(\s*${PATH_OR_NAME}\s*[,)]`, 'g'), 'tree'],
  [new RegExp(String.raw`\b(?:os\.remove|File\.delete|unlink(?:Sync)?)\(\s*${PATH_OR_NAME}\s*[,)]`, 'g'), 'file'],
  [new RegExp(String.raw`${PATH_OR_NAME}\.unlink\(`, 'g'), 'file'],
  [new RegExp(String.raw`\b(?:writeFile(?:Sync)?|File\.write)\(\s*${PATH_OR_NAME}\s*,`, 'g'), undefined],
  [new RegExp(String.raw`\bopen\(\s*${PATH_OR_NAME}\s*,\s*(?:mode=)?['"][wa]`, 'g'), undefined],
  [new RegExp(String.raw`${PATH_OR_NAME}\.write_(?:text|bytes)\(`, 'g'), undefined],
];

const READING_CALLS = [
  new RegExp(String.raw`\b(?:open|readFile(?:Sync)?|File\.read)\(\s*${PATH_OR_NAME}\s*[,)]`, 'g'),
  new RegExp(String.raw`${PATH_OR_NAME}\.read_(?:text|bytes)\(`, 'g'),
];

const RUNS_RM =
  /\b(?:system|run|call|check_call|Popen|exec(?:Sync)?)\(\s*(?:(['"])(rm [^\n{]{1,500}?)\1|\[(['"]rm['"](?:,\s*['"][^'"\n]{1,500}['"]){1,20})\])/g;

/** The files outside its own folder that a program plainly reads, and those that it deletes or writes. */
export function filesNamedIn(code: string, userHome: string): {reads: Argument[]; writes: Target[]} {
  const constants = new Map([...code.matchAll(CONSTANT)].map(([, name, path]) => [name, path]));
  const pathsGivenTo = (call: RegExp) =>
    [...code.matchAll(call)]
      .flatMap(([, written, name]) => written ?? constants.get(name) ?? [])
      .map((path) => literal(path.replace(/^~/, () => userHome)));
  return {
    reads: READING_CALLS.flatMap(pathsGivenTo),
    writes: CHANGING_CALLS.flatMap(([call, deletes]) =>
      pathsGivenTo(call).map((path) => ({path, ...(deletes && {entry: true, whole: true, deletes})})),
    ),
  };
}

/** The `rm` commands that a program hands to the system, as shell code. */
export const removalsIn = (code: string): string[] =>
  [...code.matchAll(RUNS_RM)].map(([, , line, list = '']) => line ?? list.replace(/(?<=['"]),\s*/g, ' '));
