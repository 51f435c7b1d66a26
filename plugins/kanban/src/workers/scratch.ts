import {lstatSync, mkdirSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import type {Board} from '../board/board.ts';
import {fileNameOf} from '../board/location.ts';
import {FINISHED} from '../board/model.ts';

const scratchPath = ({location}: Board, id: string) => join(location.folder, 'workspaces', fileNameOf(id));

/** Lies beside the folder, so that the folder starts empty. It is the proof that we made that. */
const markOf = (folder: string) => `${folder}.scratch`;

const entryAt = (path: string) => lstatSync(path, {throwIfNoEntry: false});

export function makeScratch(board: Board, id: string): string {
  const folder = scratchPath(board, id);
  if (!entryAt(folder)) {
    mkdirSync(folder, {recursive: true, mode: 0o700});
    writeFileSync(markOf(folder), '');
  }
  return folder;
}

/**
 * Deletes the scratch folders of a task and its parents, once each is done and so are its children,
 * which may want its files. Work that was archived unfinished keeps them.
 * The path is derived from the id; what the board says about it is never trusted.
 */
export async function tidyUp(board: Board, taskId: string): Promise<void> {
  const {db} = board;
  const parents = await db.selectFrom('task_links').select('parent_id').where('child_id', '=', taskId).execute();
  for (const id of [taskId, ...parents.map(({parent_id}) => parent_id)]) {
    const folder = scratchPath(board, id);
    if (!entryAt(markOf(folder)) || !entryAt(folder)?.isDirectory()) continue;
    const children = db.selectFrom('task_links').select('child_id').where('parent_id', '=', id);
    const user = await db
      .selectFrom('tasks')
      .select('id')
      .where((eb) => eb.or([eb('id', '=', id), eb('id', 'in', children)]))
      .where((eb) =>
        eb.or([
          eb('status', 'not in', FINISHED),
          eb.and([eb('status', '=', 'archived'), eb('completed_at', 'is', null)]),
        ]),
      )
      .limit(1)
      .executeTakeFirst();
    if (user) continue;
    try {
      rmSync(folder, {recursive: true, force: true});
      rmSync(markOf(folder), {force: true});
    } catch {
      // The task is finished all the same, and a folder left behind harms nothing.
    }
  }
}
