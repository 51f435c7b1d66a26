import {createHash} from 'node:crypto';
import {accessSync, closeSync, constants, openSync, readFileSync, readSync, statSync} from 'node:fs';
import {basename, delimiter, resolve} from 'node:path';
import {findProgram} from 'hermes/kit';
import {expandHome} from 'hermes/shared';
import type {Hook} from './config.ts';

/** Where a hook runs. */
export interface Place {
  cwd: string;
  env: Record<string, string>;
}

const INTERPRETER = /^((ba|da|z|k|fi)?sh|python[\d.]*|node|deno|bun|tsx|ruby|perl|php|lua|pwsh|env|uv)(\.exe)?$/;
const SCRIPT_NAME = /\.((ba|z|fi)?sh|py|[cm]?[jt]s|rb|pl|php|lua|ps1|jq|awk)$/i;
const LARGEST_HASHED = 8 * 2 ** 20;

const isPath = (word: string) => /[\\/]/.test(word);

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function firstLine(path: string): string {
  try {
    const file = openSync(path, 'r');
    const start = Buffer.alloc(256);
    const length = readSync(file, start);
    closeSync(file);
    return start.toString('utf8', 0, length).split('\n')[0] ?? '';
  } catch {
    return '';
  }
}

/** Failing a file that can run, one that lacks only the permission. */
function locate(program: string, {cwd, env}: Place): string | undefined {
  // The system follows the PATH's relative folders too when it starts the hook, and consent is for what runs.
  const folders = env.PATH?.split(delimiter).map((folder) => resolve(cwd, folder));
  const path = folders?.join(delimiter);
  return findProgram(program, path, {cwd}) ?? findProgram(program, path, {cwd, mode: constants.F_OK});
}

/** Why the hook's program cannot start, in the cases where the system's own error would mislead. */
export function programProblem({argv: [program]}: Hook, place: Place): string | undefined {
  const path = locate(program, place);
  if (!path) return `${program} was not found`;
  try {
    accessSync(path, constants.X_OK);
  } catch {
    return `${path} is not executable (chmod +x)`;
  }
  const line = firstLine(path);
  if (/^(\ufeff#!|\ufffd*\0?#\0!)/.test(line)) return `${path} must be saved as UTF-8 without a byte order mark`;
  return /^#!.*\r/.test(line) ? `${path} has Windows line endings; save it with LF` : undefined;
}

/** The files whose code a hook runs. A file that it only writes to, such as a log, is not among them. */
export function scriptsOf({argv: [program, ...args]}: Hook, place: Place): string[] {
  const fileAt = (word: string) => [resolve(place.cwd, word)].filter(isFile);
  const isScript = (path: string) => SCRIPT_NAME.test(path) || firstLine(path).startsWith('#!');
  const isInterpreter = (word: string) => INTERPRETER.test(basename(word));

  const own = isInterpreter(program) ? undefined : locate(program, place);
  const operand = args.find((word) => !word.startsWith('-') && !isInterpreter(word));
  // `sh -c './guard.sh --strict'` names its script inside an argument.
  const inner = args.flatMap((word) => word.split(/[\s;|&()'"=]+/)).filter(Boolean);
  const atHome = (word: string) => expandHome(word.replace(/^\$(HOME|\{HOME\})/, '~'), place.env.HOME);
  return [
    ...new Set([
      ...(own && (isPath(program) || isScript(own)) ? [own] : []),
      ...(isInterpreter(program) && operand ? fileAt(operand) : []),
      ...[...args, ...inner.map(atHome)].flatMap(fileAt).filter(isScript),
    ]),
  ];
}

/** Changes when the command or the content of one of its scripts does. */
export function fingerprint(hook: Hook, scripts: string[]): string {
  const hash = createHash('sha256').update(hook.command);
  for (const path of scripts) {
    const {size, mtimeMs} = statSync(path);
    hash.update(`\0${size}\0`).update(size > LARGEST_HASHED ? String(mtimeMs) : readFileSync(path));
  }
  return hash.digest('hex');
}
