import {existsSync, readdirSync} from 'node:fs';
import {join, resolve} from 'node:path';
import {type Profile, readTextIfExists, UsageError} from 'hermes/kit';
import {expandHome} from 'hermes/shared';
import {kanbanSettings} from '../settings.ts';

export const DEFAULT_BOARD = 'default';
export const BOARD_NAME = /^[a-z0-9][a-z0-9_-]{0,63}$/;

export interface BoardLocation {
  slug: string;
  /** The SQLite file, or the PostgreSQL address, which may hold a password. */
  address: string;
  engine: 'sqlite' | 'postgres';
  /** Whether `HERMES_KANBAN_DB` chose the address. */
  pinned: boolean;
  /** This machine's folder for the board's `workspaces` and `logs`. */
  folder: string;
}

export const boardsFolder = (root: string) => join(root, 'kanban', 'boards');
export const currentBoardFile = (root: string) => join(root, 'kanban', 'current');

/** The names of the SQLite boards other than the default one. */
export function localBoards(root: string): string[] {
  const folder = boardsFolder(root);
  const isBoard = (name: string) => ['kanban.db', 'board.json'].some((file) => existsSync(join(folder, name, file)));
  return existsSync(folder) ? readdirSync(folder).filter(isBoard) : [];
}

function checkSlug(typed: string): string {
  const slug = typed.trim().toLowerCase();
  if (BOARD_NAME.test(slug)) return slug;
  throw new UsageError('invalid_board', `"${typed}" cannot name a board.`, {
    suggestion: 'Use up to 64 letters, digits, - and _, starting with a letter or digit.',
  });
}

export function currentSlug(profile: Profile): string {
  const chosen = profile.env('HERMES_KANBAN_BOARD') ?? readTextIfExists(currentBoardFile(profile.root))?.trim();
  return checkSlug(chosen || DEFAULT_BOARD);
}

/** The named board, else that of `HERMES_KANBAN_BOARD`, else the one switched to. */
export function locateBoard(profile: Profile, name?: string): BoardLocation {
  const {root} = profile;
  const slug = name === undefined ? currentSlug(profile) : checkSlug(name);
  const folder = slug === DEFAULT_BOARD ? join(root, 'kanban') : join(boardsFolder(root), slug);
  const pinned = profile.env('HERMES_KANBAN_DB');
  if (pinned && (name === undefined || slug === currentSlug(profile))) {
    return /^postgres(ql)?:\/\//i.test(pinned)
      ? {slug, folder, pinned: true, engine: 'postgres', address: pinned}
      : {slug, folder, pinned: true, engine: 'sqlite', address: resolve(expandHome(pinned))};
  }
  const url = profile.get(kanbanSettings.databaseUrl)?.trim();
  if (url) return {slug, folder, pinned: false, engine: 'postgres', address: url};
  const address = join(slug === DEFAULT_BOARD ? root : folder, 'kanban.db');
  return {slug, folder, pinned: false, engine: 'sqlite', address};
}

/** The run that this process was started for, if it is a worker or a worker's child. */
export interface WorkerIdentity {
  taskId: string;
  runId: number;
}

export function workerOf(profile: Profile): WorkerIdentity | undefined {
  const taskId = profile.env('HERMES_KANBAN_TASK');
  const runId = Number(profile.env('HERMES_KANBAN_RUN_ID'));
  return taskId && Number.isSafeInteger(runId) ? {taskId, runId} : undefined;
}

/** An id as one harmless part of a path, whatever another program or an import put in it. */
export const fileNameOf = (id: string) => id.replace(/[^\w-]/g, (character) => `%${character.charCodeAt(0)}`);
