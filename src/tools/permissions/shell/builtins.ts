import {parseOptions} from '../commands/options.ts';
import {isFolder} from '../places.ts';
import {ANYTHING, type Argument, isKnown, SOME_NAME, textsOf} from './argument.ts';
import {enter} from './files.ts';
import type {Ledger} from './ledger.ts';
import type {Scope} from './scope.ts';

const DECLARATIONS = /^(export|declare|typeset|local|readonly)$/;
const HARMLESS_VARIABLES = /^(LC_\w+|LANG|LANGUAGE|TZ|TERM|COLUMNS|LINES|IFS|CI|(NO|FORCE)_COLOR|GIT_OPTIONAL_LOCKS)$/;
const STEERING_VARIABLES = /^(PATH|CDPATH|HOME|ENV|PS4|SHELLOPTS|(BASH|LD|DYLD|GIT)_\w+)$/;

/** Variables whose value other programs run as a command. */
export const COMMAND_VARIABLES =
  /^((GIT_|MAN|GH_)?PAGER|(GIT_|GIT_SEQUENCE_)?EDITOR|VISUAL|GIT_SSH_COMMAND|GIT_EXTERNAL_DIFF|PROMPT_COMMAND)$/;

/** Whether setting a variable could make a read-only command do something else. */
export function steersPrograms(name: string, value: string, isExported: boolean): boolean {
  if (HARMLESS_VARIABLES.test(name) || (name.endsWith('PAGER') && /^(cat)?$/.test(value))) return false;
  return isExported || STEERING_VARIABLES.test(name);
}

export interface Binding {
  name: string;
  value: string;
  exported: boolean;
}

export function bindingOf(text: string, exported: boolean): Binding {
  const [name = ''] = text.split('=', 1);
  return {name, value: name === text ? ANYTHING : text.slice(name.length + 1), exported};
}

/** The variables that a builtin sets. */
export function bindingsOf(name: string, args: Argument[], input: string | undefined, scope: Scope): Binding[] {
  const bind = (names: string[], value: string) => names.map((each) => ({name: each, value, exported: false}));
  if (DECLARATIONS.test(name)) {
    const options = parseOptions(args);
    return textsOf(options.operands).map((text) => {
      const binding = bindingOf(text, name === 'export' || options.has('-x -n'));
      return text.includes('=') || name !== 'export' ? binding : {...binding, value: scope.get(text)};
    });
  }
  if (name === 'unset') return bind(textsOf(parseOptions(args).operands), '');
  if (name === 'printf') return bind(textsOf(parseOptions(args, '-v', true).values('-v')), ANYTHING);
  if (!/^(read|mapfile|readarray|getopts)$/.test(name)) return [];
  const names = textsOf(parseOptions(args, '-d -n -N -p -t -u').operands);
  return bind(names, input === SOME_NAME ? SOME_NAME : ANYTHING);
}

/** Follows `cd` and its kin. */
export function moveShell(name: string, args: Argument[], scope: Scope, ledger: Ledger): void {
  if (name === 'shift' && scope.parameters?.length)
    scope.parameters = args.length === 0 ? scope.parameters?.slice(1) : undefined;
  if (name === 'set' && args.some(({text}) => text === '--' || !/^[-+]|^pipefail$/.test(text))) {
    scope.parameters = undefined;
  }
  if (name !== 'cd' && name !== 'pushd' && name !== 'popd') return;
  const operand = parseOptions(args).operands[0];
  const named = operand?.glob ? operand.text.replace(/[*?]/g, SOME_NAME) : (operand?.text ?? scope.get('HOME'));
  const before = scope.get('PWD');
  const path = name === 'popd' ? scope.get('DIRSTACK') : named === '-' ? scope.get('OLDPWD') : named;
  const targets = scope.folders.map((folder) => enter(folder, path));
  // An earlier command could have made the folder.
  const succeeds = targets.every(isFolder) || ledger.steps.some((step) => step.level !== 'read-only');
  scope.mayBeLost ||= targets.some((target) => isKnown(target) && !isFolder(target) && !ledger.makes(target));
  scope.folders = [...new Set(succeeds ? targets : [...targets, ...scope.folders])];
  scope.set('OLDPWD', before);
  if (name !== 'cd') scope.set('DIRSTACK', name === 'pushd' ? before : ANYTHING);
}
