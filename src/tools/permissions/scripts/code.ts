import type {Target} from '../commands/outcome.ts';
import {type Argument, literal} from '../shell/argument.ts';

/** A path that leads up, from the root or from the home, bare or inside a call such as `Path(…)`. */
const PATH = String.raw`(?:[\w.]{0,30}(?:Path|expanduser|abspath|resolve)\(\s*)?['"]((?:\.\.|~)?/[^'"\n{$]{1,500}|\.\.)['"]`;
const PATH_OR_NAME = String.raw`(?:${PATH}\)?|\b(\w+))`;
const CONSTANT = new RegExp(String.raw`\b(\w+) ?= ?${PATH}\)?;?[ \t]*(?=$|;|#|//)`, 'gm');

const calling = (names: string, after = '[,)]') =>
  new RegExp(String.raw`\b(?:${names})\(\s*${PATH_OR_NAME}\s*${after}`, 'g');
/** It looks back from the method's name, which is much quicker than trying for a path at every word. */
const method = (names: string) => new RegExp(String.raw`\.(?:${names})\((?<=${PATH_OR_NAME}\.\w+\()`, 'g');

/** The calls of Python, JavaScript and their like that change a file, each with what it deletes. */
const CHANGING_CALLS: [RegExp, Target['deletes']][] = [
  [calling('rmtree|rm_rf|rimraf|rm(?:dir)?(?:Sync)?'), 'tree'],
  [calling(String.raw`os\.remove|File\.delete|unlink(?:Sync)?`), 'file'],
  [method('unlink'), 'file'],
  [calling(String.raw`writeFile(?:Sync)?|File\.write`), undefined],
  [calling('open', String.raw`,\s*(?:mode=)?['"][wa]`), undefined],
  [method('write_text|write_bytes'), undefined],
];
const READING_CALLS = [calling(String.raw`open|readFile(?:Sync)?|File\.read`), method('read_text|read_bytes')];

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
