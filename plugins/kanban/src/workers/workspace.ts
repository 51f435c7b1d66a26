import {appendFileSync, existsSync, mkdirSync, statSync} from 'node:fs';
import {dirname, isAbsolute, join, resolve} from 'node:path';
import {HermesError, readTextIfExists, withFileLock} from 'hermes/kit';
import {runGit} from 'hermes/shared';
import type {Board} from '../board/board.ts';
import {readBoardInfo} from '../board/info.ts';
import {fileNameOf} from '../board/location.ts';
import type {TaskRow} from '../board/model.ts';
import {makeScratch} from './scratch.ts';

const WORKTREES = '.worktrees';
/** Enough to check out a very large repository. */
const CHECKOUT_MS = 900_000;

const isFolder = (path: string) => Boolean(statSync(path, {throwIfNoEntry: false})?.isDirectory());

function unusable(task: TaskRow, problem: string): HermesError {
  return new HermesError('workspace_unusable', `The workspace of ${task.id} cannot be used: ${problem}`, {
    suggestion: `Choose another with \`hermes kanban edit ${task.id} --workspace dir:PATH\`.`,
  });
}

/** Makes the folder that a task is worked in, if need be, and records it on the task. */
export async function prepareWorkspace(board: Board, task: TaskRow): Promise<string> {
  const {workspace_path, branch_name} = await locate(board, task);
  if (workspace_path !== task.workspace_path || branch_name !== task.branch_name) {
    await board.write((tx) => tx.update(task, {workspace_path, branch_name}));
  }
  return workspace_path;
}

async function locate(board: Board, task: TaskRow): Promise<{workspace_path: string; branch_name: string | null}> {
  const {workspace_kind: kind, branch_name} = task;
  if (kind === 'scratch') {
    // The recorded path may be another machine's.
    const recorded = task.workspace_path;
    const isHere = recorded !== null && isAbsolute(recorded) && isFolder(recorded);
    return {workspace_path: isHere ? recorded : makeScratch(board, task.id), branch_name};
  }
  const path = task.workspace_path ?? (await readBoardInfo(board)).default_workdir;
  if (!path || !isAbsolute(path)) throw unusable(task, 'it has no absolute path.');
  if (kind === 'worktree') return addWorktree(board, task, path);
  if (!isFolder(path)) throw unusable(task, `${path} is not a folder on this machine.`);
  return {workspace_path: path, branch_name};
}

/** `path` is the task's worktree, a place for it, or a folder of the repository to branch from. */
async function addWorktree(board: Board, task: TaskRow, path: string) {
  const branch = task.branch_name ?? `wt/${task.id}`;
  const env = (await board.host.api()).childEnv();
  let cwd = path;
  while (!isFolder(cwd) && dirname(cwd) !== cwd) cwd = dirname(cwd);
  async function git(args: string[], {mayFail = false} = {}): Promise<string> {
    const {stdout, failure} = await runGit(args, {cwd, env, timeoutMs: CHECKOUT_MS});
    if (failure && !mayFail) throw unusable(task, `git ${args[0]} failed in ${cwd}: ${failure}`);
    return stdout.toString().trim();
  }

  const [top = cwd, common = ''] = (await git(['rev-parse', '--show-toplevel', '--git-common-dir'])).split('\n');
  if (cwd === path && (await git(['branch', '--show-current'])) === branch) {
    return {workspace_path: path, branch_name: branch};
  }
  const target = cwd === path ? join(top, WORKTREES, fileNameOf(task.id)) : path;
  const gitFolder = resolve(cwd, common);
  // Git's own locks fail instead of waiting, and workers start together.
  await withFileLock(join(gitFolder, 'hermes-worktrees'), async () => {
    if (existsSync(join(target, '.git'))) return;
    hideWorktrees(gitFolder);
    const exists = await git(['rev-parse', '--verify', '--quiet', `refs/heads/${branch}`], {mayFail: true});
    // Clears the record of this worktree if its folder was deleted by hand.
    if (exists) await git(['worktree', 'remove', '--', target], {mayFail: true});
    await git(['worktree', 'add', ...(exists ? ['--', target, branch] : ['-b', branch, '--', target])]);
  });
  return {workspace_path: target, branch_name: branch};
}

function hideWorktrees(gitFolder: string): void {
  const file = join(gitFolder, 'info', 'exclude');
  const pattern = `/${WORKTREES}/`;
  if (readTextIfExists(file)?.split('\n').includes(pattern)) return;
  mkdirSync(dirname(file), {recursive: true});
  appendFileSync(file, `\n${pattern}\n`);
}
