import type {CommandOptions, CommandResult} from '../../kit/api.ts';
import {type ProcessOptions, type ProcessResult, runProcess} from '../../kit/process.ts';
import {findSystemProgram} from '../../kit/programs.ts';
import {oneLine, shellQuote, shorten} from '../../kit/text.ts';
import {type Attempt, type Backend, type Machine, unavailable} from './backends/backend.ts';
import {backendFor, backendForCommand, backendName} from './backends/index.ts';
import {maskedText} from './output.ts';

type ShellOptions = Omit<ProcessOptions, 'env' | 'mergeOutput'>;

export interface ShellResult extends ProcessResult {
  /** Start-up files that the command made or replaced, and that were put back as they were. */
  undone?: string[] | undefined;
}

const PLUGIN_OUTPUT_LIMIT = 100_000;
/** The exit code on another machine when the command's folder is not there. */
export const NO_SUCH_FOLDER = 126;

/** Nobody is there to page, to edit or to type a password. */
const UNATTENDED = {PAGER: 'cat', GIT_PAGER: 'cat', GIT_EDITOR: 'true', GIT_TERMINAL_PROMPT: '0', TERM: 'dumb'};

/**
 * Ending ssh or docker here does not end the command there. So a watcher reads the connection's
 * stdin, and takes the process group down when that closes; so does the command's own end.
 */
function supervised(command: string, cwd: string, takesInput: boolean): string {
  const variables = Object.entries(UNATTENDED).map(([name, value]) => `${name}=${value}`);
  return `exec 2>&1 3<&0; cd ${shellQuote(cwd)} || exit ${NO_SUCH_FOLDER}; export ${variables.join(' ')}
${takesInput ? 'in=$(mktemp -u); mkfifo -m 600 "$in"' : 'in=/dev/null'}
(cat <&3 >"$in"; trap '' TERM; kill 0; sleep 1; kill -9 0) >/dev/null 2>&1 &
exec 4<"$in" 3<&-; ${takesInput ? 'rm -f "$in"' : ':'}
if command -v bash >/dev/null; then set -- bash --norc; else set -- sh; fi
"$@" -c ${shellQuote(` ${command}`)} <&4 4<&-; status=$?; trap '' TERM; kill 0; exit $status`;
}

/** Runs a command of Hermes's own on the configured back end. `root` is the session's working folder. */
export async function runShell(
  command: string,
  {root, ...options}: ShellOptions & {root: string},
  machine: Machine,
): Promise<ShellResult> {
  return runOn(await backendFor(machine, root), command, options, machine);
}

/** Runs a command with both streams as one. */
export async function runOn(
  backend: Backend,
  command: string,
  options: ShellOptions,
  machine: Machine,
): Promise<ShellResult> {
  if (backend.kind === 'remote') {
    const {file, args, cwd, env} = backend.connect(supervised(command, options.cwd, Boolean(options.keepStdinOpen)));
    return runProcess(file, args, {...options, cwd, env, keepStdinOpen: true, mergeOutput: true});
  }
  // Bash would run the file that BASH_ENV names before each command, and `.bashrc` when it thinks it is under ssh.
  const {BASH_ENV: _, ...inherited} = machine.childEnv();
  const bash = findSystemProgram('bash', inherited.PATH);
  // On Linux both streams already share a pipe, which keeps their order.
  const script = process.platform === 'linux' ? command : `exec 2>&1; ${command}`;
  const {file, args, env} = backend.contain({
    file: bash ?? '/bin/sh',
    args: [...(bash ? ['--norc'] : []), '-c', '--', script],
    cwd: options.cwd,
    env: {...inherited, ...UNATTENDED, PWD: options.cwd},
  });
  const undo = backend.watch?.();
  const result = await runProcess(file, args, {...options, env, mergeOutput: true});
  return {...result, undone: undo?.()};
}

/** The note for a command that ran into its confinement or sandbox. `canAsk` offers the model the way out. */
export function obstacleNote(
  backend: Backend,
  {undone = [], ...attempt}: Attempt & Pick<ShellResult, 'undone'>,
  canAsk = true,
): string | undefined {
  if (backend.kind === 'remote') return undefined;
  const cause =
    undone.length > 0
      ? `A confined command may not change start-up files, so its change to ${undone.join(', ')} was undone.`
      : backend.explain?.(attempt);
  const wayOut = ' If that stopped it and it is needed, call again with "unconfined": true, which asks the user.';
  return cause && `[${cause}${backend.canBeLeft && canAsk ? wayOut : ''}]`;
}

export async function runPluginCommand(
  command: string,
  {confine = false, pipefail = false, ...options}: CommandOptions,
  machine: Machine,
): Promise<CommandResult> {
  const backend = await backendForCommand(machine, options.cwd, {command, runsOutside: !confine});
  const script = pipefail ? (await import('./pipefail.ts')).withPipefail(command) : command;
  const {exitCode, stopped, stdout, undone} = await runOn(backend, script, options, machine);
  const output = shorten(maskedText(stdout, {mask: (text) => machine.mask(text)}), PLUGIN_OUTPUT_LIMIT);
  const note = obstacleNote(backend, {command, output, hasFailed: exitCode !== 0, undone}, false);
  return {exitCode, stopped, output: note ? `${output.trimEnd()}\n${note}\n` : output};
}

/** Shows before any tokens are spent that the back end works, and returns the folder's real path there. */
export async function probeBackend(folder: string, machine: Machine): Promise<string> {
  const name = backendName(machine);
  const target = name === 'ssh' ? `cd && cd ${shellQuote(folder.replace(/^~(\/|$)/, './'))} && ` : '';
  const options = name === 'ssh' ? {cwd: '/', root: '/'} : {cwd: folder, root: folder};
  const {exitCode, stdout} = await runShell(`${target}pwd -P`, {...options, timeoutMs: 60_000}, machine);
  if (exitCode === 0) return stdout.head.trimEnd().split('\n').at(-1) ?? folder;
  throw unavailable(
    name,
    `it does not work: ${oneLine(machine.mask(stdout.head), 300)}`,
    'Check the terminal settings with `hermes config show`.',
  );
}
