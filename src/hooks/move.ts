import {isUtf8} from 'node:buffer';
import {existsSync} from 'node:fs';
import {join} from 'node:path';
import {configPathOf, envPathOf} from '../config/location.ts';
import {readBytesIfExists, writeFileAtomic} from '../kit/files.ts';
import type {HomeMove, MoveHook} from '../kit/home-moves.ts';
import type {SessionSchema} from '../store/session-schema.ts';

/** Fits the core's own files to a profile's new place. */
const moveCoreFiles: MoveHook = async (move) => {
  for (const path of [configPathOf(move.folder), envPathOf(move.folder)]) {
    const bytes = readBytesIfExists(path);
    if (!bytes || !isUtf8(bytes)) continue;
    const moved = move.movePaths(bytes.toString());
    if (moved !== bytes.toString()) writeFileAtomic(path, moved);
  }
  await moveSessions(move);
};

export default moveCoreFiles;

async function moveSessions({folder, movePaths, openDatabase}: HomeMove): Promise<void> {
  const path = join(folder, 'sessions.db');
  if (!existsSync(path)) return;
  const requiredColumns = ['sessions.writer', 'sessions.cwd'];
  const db = await openDatabase<SessionSchema>({path, migrations: [], journalMode: 'delete', requiredColumns});
  try {
    await db.transaction().execute(async (transaction) => {
      // A process that holds a session has only the original. Without its claim, it reads the session again.
      await transaction.updateTable('sessions').set({writer: null}).where('writer', 'is not', null).execute();
      for (const {cwd} of await transaction.selectFrom('sessions').select('cwd').distinct().execute()) {
        const moved = movePaths(cwd);
        if (moved !== cwd) await transaction.updateTable('sessions').set({cwd: moved}).where('cwd', '=', cwd).execute();
      }
    });
  } finally {
    await db.destroy();
  }
}
