import {join} from 'node:path';
import type {DoctorEvent, Profile} from 'hermes/kit';
import {BOARD_COLUMNS, type Db} from './board/engine.ts';
import {boardsFolder, localBoards} from './board/location.ts';
import {checkedFormat} from './board/open.ts';

/** Has `hermes doctor` examine the boards in the home, which all its profiles share. */
export function addBoards({root}: Profile, {addDatabase}: DoctorEvent): void {
  for (const folder of [root, ...localBoards(root).map((slug) => join(boardsFolder(root), slug))]) {
    const path = join(folder, 'kanban.db');
    addDatabase({path, migrations: [], requiredColumns: BOARD_COLUMNS, check: (db: Db) => checkedFormat(db, path)});
  }
}
