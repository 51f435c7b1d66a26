import {existsSync} from 'node:fs';
import type {Captured} from '../../kit/process.ts';
import type {ToolContext, ToolOutput} from '../../kit/tools.ts';
import {HermesError} from '../../protocol/errors.ts';
import {SILENT_SUCCESS} from '../../protocol/messages.ts';
import {backendForCommand} from './backends/index.ts';
import {isRemote, leaveLostFolder, mayChangeFolder, rememberFolder, resolvePath} from './folder.ts';
import {presentOutput} from './output.ts';
import {terminalSettings} from './settings.ts';
import {NO_SUCH_FOLDER, obstacleNote, runOn, runShell} from './shell.ts';

export interface TerminalArgs {
  command: string;
  timeout?: number;
  workdir?: string;
  background?: boolean;
  unconfined?: boolean;
}

const USES_SUDO = /(^|[;&|(\n]|\b(then|do))[ \t]*sudo\s/;

/** The shell says where it ended in its output, which works on every back end. */
const REPORT_FOLDER = `trap 'printf "\\036folder:%s\\036" "$PWD"' EXIT; `;

function takeFolder(output: Captured): string | undefined {
  const part = output.omittedBytes ? 'tail' : 'head';
  const pieces = output[part].split('\x1e');
  const index = pieces.findLastIndex((piece) => piece.startsWith('folder:/'));
  if (index < 1) return undefined;
  output[part] = pieces.slice(0, index).join('\x1e') + pieces.slice(index + 1).join('\x1e');
  return pieces[index]?.slice('folder:'.length);
}

/** On another machine that takes a call to find out, so it is asked only once a command could not start. */
async function isGone(folder: string, exitCode: number | null, context: ToolContext): Promise<boolean> {
  if (folder === context.cwd) return false;
  if (!isRemote(context)) return !existsSync(folder);
  const options = {cwd: folder, root: context.cwd, timeoutMs: 30_000, signal: context.signal};
  return exitCode === NO_SUCH_FOLDER && (await runShell(':', options, context)).exitCode === NO_SUCH_FOLDER;
}

async function unlockSudo(context: ToolContext) {
  const {sudoPassword, UNLOCK_SUDO} = await import('./sudo.ts');
  const password = await sudoPassword(context);
  return password === undefined ? undefined : {prefix: UNLOCK_SUDO, input: `${password}\n`};
}

function refusal({command, timeout = 0}: TerminalArgs): string | undefined {
  if (!command.trim()) return 'The command is empty.';
  if (command.includes('\0')) return 'A command cannot hold a NUL character.';
  if (timeout < 0) return 'timeout must be a positive number of seconds.';
  return undefined;
}

export async function runCommand(args: TerminalArgs, context: ToolContext): Promise<ToolOutput> {
  const problem = refusal(args);
  if (problem) throw new HermesError('invalid_command', `Nothing was run. ${problem}`);
  const cwd = resolvePath(args.workdir, context);
  if (args.workdir !== undefined && !isRemote(context) && !existsSync(`${cwd}/`)) {
    throw new HermesError('invalid_command', `Nothing was run. ${cwd} is not a folder. Call again without workdir.`);
  }
  const seconds = args.timeout || context.profile.get(terminalSettings.timeout);
  const password = USES_SUDO.test(args.command) ? await unlockSudo(context) : undefined;
  const {command} = args;
  const runsOutside = context.isApproved || context.needsHermesHome;
  const backend = await backendForCommand(context, context.cwd, {command, runsOutside});
  if (args.background) {
    const {startBackground} = await import('./background.ts');
    return {content: await startBackground({command, cwd, backend, password}, context)};
  }

  const report = args.workdir === undefined && mayChangeFolder(command) ? REPORT_FOLDER : '';
  const options = {cwd, timeoutMs: seconds * 1000, signal: context.signal, input: password?.input};
  const script = (password?.prefix ?? '') + report + command;
  const {exitCode, stopped, stdout, undone} = await runOn(backend, script, options, context);
  const reached = (report && takeFolder(stdout)) || cwd;
  const isLost = args.workdir === undefined && (await isGone(reached, exitCode, context));
  const folder = isLost ? context.cwd : reached;
  if (isLost) await leaveLostFolder(context, reached);
  else if (folder !== cwd) await rememberFolder(context, folder);
  const endings = {
    timeout: `[Stopped after ${seconds} s. Pass a larger timeout to wait longer.]`,
    abort: '[Interrupted]',
  };
  const status = stopped ? endings[stopped] : exitCode === 0 ? '' : `[exit code ${exitCode}]`;
  const obstacle = obstacleNote(backend, {
    command,
    output: stdout.head + stdout.tail,
    hasFailed: exitCode !== 0,
    undone,
  });
  const move = folder !== cwd && `[Commands and relative paths now start in ${folder}]`;
  const notes = [status, obstacle, move].filter(Boolean).join('\n');
  const output = presentOutput(stdout, context.outputLimit - notes.length - 1, context);
  return {
    content: [output, notes].filter(Boolean).join('\n') || SILENT_SUCCESS,
    isError: status !== '' || Boolean(undone?.length),
    display: {exitCode},
  };
}
