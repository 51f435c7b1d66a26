import {spawnSync} from 'node:child_process';
import {mkdirSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';

export interface Task {
  name: string;
  prompt: string;
  files: Record<string, string>;
  /** Shell commands that finish the folder, such as making a repository. */
  setUp?: string;
  /** Shell commands that judge the folder and `$ANSWER`. The agent never sees them. */
  check: string;
  /** Shell commands that do the task and print the answer. They show that the check can pass. */
  solution: string;
}

const CHECK_MS = 20_000;

const GIT_IDENTITY = '[user]\nname = Eval\nemail = eval@example.com\n[init]\ndefaultBranch = main\n';

/** A task's working folder, and the home that holds it. */
export interface Place {
  home: string;
  cwd: string;
}

export function runShell(script: string, {home, cwd}: Place, answer = '') {
  const env = {PATH: process.env.PATH, HOME: home, ANSWER: answer};
  return spawnSync('bash', ['-eo', 'pipefail', '-c', script], {cwd, env, encoding: 'utf8', timeout: CHECK_MS});
}

export function prepare(task: Task, place: Place): void {
  mkdirSync(place.cwd, {recursive: true});
  writeFileSync(join(place.home, '.gitconfig'), GIT_IDENTITY);
  for (const [name, text] of Object.entries(task.files)) {
    const path = join(place.cwd, name);
    mkdirSync(dirname(path), {recursive: true});
    writeFileSync(path, text);
  }
  const {status, stderr} = runShell(task.setUp ?? '', place);
  if (status !== 0) throw new Error(`Setting up ${task.name} failed: ${stderr}`);
}

export const isSolved = (task: Task, place: Place, answer: string) => runShell(task.check, place, answer).status === 0;
