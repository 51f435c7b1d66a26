import {mkdirSync, renameSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {HermesError, readTextIfExists, UsageError, writeFileAtomic} from 'hermes/kit';
import {sql} from 'kysely';
import type {Board, BoardHost} from './board.ts';
import {workerMayNot} from './edit.ts';
import {readBoardInfo} from './info.ts';
import {
  BOARD_NAME,
  boardsFolder,
  currentBoardFile,
  currentSlug,
  DEFAULT_BOARD,
  localBoards,
  locateBoard,
} from './location.ts';
import {openEngine, withBoard} from './open.ts';
import {boardStats} from './queries.ts';

export async function describeBoard(board: Board) {
  const {by_status: counts} = await boardStats(board);
  return {
    ...(await readBoardInfo(board)),
    db_path: board.engine.label,
    is_current: board.location.slug === currentSlug(board.profile),
    counts,
    total: Object.values(counts).reduce((sum, count) => sum + count, 0),
  };
}

async function namedBoards(host: BoardHost): Promise<string[]> {
  const location = locateBoard(host.profile(), DEFAULT_BOARD);
  if (location.engine === 'sqlite') return localBoards(host.profile().root);
  const {db} = await openEngine(host, location);
  const query = sql<{slug: string}>`
    select substr(schemaname, 8) as slug from pg_tables where tablename = 'board_meta' and schemaname ~ '^kanban_'`;
  return (await query.execute(db).finally(() => db.destroy())).rows.map(({slug}) => slug);
}

export async function boardSlugs(host: BoardHost): Promise<string[]> {
  const named = (await namedBoards(host)).filter((slug) => BOARD_NAME.test(slug) && slug !== DEFAULT_BOARD);
  return [DEFAULT_BOARD, ...named.sort()];
}

export async function listBoards(host: BoardHost) {
  const boards = [];
  for (const slug of await boardSlugs(host)) boards.push(await withBoard(host, describeBoard, slug));
  return boards;
}

export function switchBoard({profile, location}: Board): void {
  writeFileAtomic(currentBoardFile(profile.root), `${location.slug}\n`);
}

/** Sets a board aside under another name, or deletes it. Closes it. Returns where it went. */
export async function removeBoard(board: Board, {forGood}: {forGood: boolean}): Promise<string | null> {
  const {slug, folder, engine, pinned} = board.location;
  const {root} = board.profile;
  if (board.worker) throw workerMayNot('remove a board');
  if (slug === DEFAULT_BOARD || pinned) {
    throw new UsageError(
      'invalid_board',
      `The ${pinned ? 'board of HERMES_KANBAN_DB' : 'default board'} cannot be removed.`,
    );
  }
  if ((await boardStats(board)).by_status.running) {
    throw new HermesError('board_in_use', `The board "${slug}" has running tasks.`, {
      suggestion: 'Wait for them, or take them back with `hermes kanban reclaim`.',
    });
  }
  const stamp = Date.now();
  let kept: string;
  if (engine === 'postgres') {
    const schema = sql.id((await import('./postgres.ts')).schemaOf(slug));
    kept = `archived_${stamp}_${slug}`.slice(0, 63);
    const statement = forGood
      ? sql`drop schema ${schema} cascade`
      : sql`alter schema ${schema} rename to ${sql.id(kept)}`;
    await statement.execute(board.db);
  } else {
    await board.close();
    const archive = join(boardsFolder(root), '_archived');
    kept = join(archive, `${slug}-${stamp}`);
    mkdirSync(archive, {recursive: true});
    renameSync(folder, kept);
    if (forGood) rmSync(kept, {recursive: true});
  }
  if (readTextIfExists(currentBoardFile(root))?.trim() === slug) rmSync(currentBoardFile(root));
  return forGood ? null : kept;
}
