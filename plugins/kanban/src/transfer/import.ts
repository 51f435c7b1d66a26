import {CompiledQuery} from 'kysely';
import type {Board, Transaction} from '../board/board.ts';
import {type Columns, HISTORY_COLUMNS, TASK_COLUMNS} from './columns.ts';
import {type Planned, planImport} from './plan.ts';
import type {Fields, History, Incoming} from './records.ts';

/** Well below the limits of both engines. */
const VALUES_AT_ONCE = 10_000;

/** For the columns that take no null. */
const DEFAULTS: Fields = {
  priority: 0,
  workspace_kind: 'scratch',
  consecutive_failures: 0,
  goal_mode: 0,
  block_recurrences: 0,
};

const columnNames = (columns: Columns, except: string) => Object.keys(columns).filter((name) => name !== except);

/**
 * Inserts rows in order, and returns the value of `returning` for each. The SQL is put together here,
 * from our own names, because the query builder takes several times as long as the database.
 */
async function insertRows(
  {db, board}: Transaction,
  table: string,
  names: string[],
  rows: Fields[],
  returning?: string,
) {
  const columns = names.filter((name) => rows.some((row) => (row[name] ?? null) !== null));
  const size = Math.floor(VALUES_AT_ONCE / columns.length);
  const returned: number[] = [];
  for (let start = 0; start < rows.length; start += size) {
    const values: unknown[] = [];
    const bind = (value: unknown) =>
      values.push(value) && board.engine.kind === 'postgres' ? `$${values.length}` : '?';
    const tuples = rows
      .slice(start, start + size)
      .map((row) => `(${columns.map((name) => bind(row[name] ?? DEFAULTS[name] ?? null))})`);
    const text = `insert into ${table} (${columns}) values ${tuples}${returning ? ` returning ${returning} as id` : ''}`;
    const result = await db.executeQuery<{id: number}>(CompiledQuery.raw(text, values));
    for (const {id} of result.rows) returned.push(id);
  }
  // Neither engine promises the order of returned rows, but ids grow with each row.
  return returned.sort((a, b) => a - b);
}

/** One kind of history for all tasks, in the order in which it happened. */
function historyOf(tasks: Planned[], name: keyof History): Fields[] {
  const rows = tasks.flatMap((entry) => entry[name].map((row): Fields => ({...row, task_id: entry.task.id})));
  return rows.sort((a, b) => Number(a.id ?? 0) - Number(b.id ?? 0));
}

async function write(tx: Transaction, tasks: Planned[]): Promise<void> {
  const insertHistory = (name: keyof History, rows: Fields[], returning?: string) =>
    insertRows(tx, `task_${name}`, ['task_id', ...columnNames(HISTORY_COLUMNS[name], 'id')], rows, returning);
  const runs = historyOf(tasks, 'runs');
  const newIds = await insertHistory('runs', runs, 'id');
  const runIds = new Map(runs.map(({task_id, id}, index) => [`${task_id} ${id}`, newIds[index]]));
  const runOf = (taskId: unknown, id: unknown) => (id === undefined ? null : (runIds.get(`${taskId} ${id}`) ?? null));

  const rows = tasks.map(({task}) => ({...task, current_run_id: runOf(task.id, task.current_run_id)}));
  await insertRows(tx, 'tasks', columnNames(TASK_COLUMNS, 'parents'), rows);
  const links = tasks.flatMap(({task, parents}) => parents.map((parent_id) => ({parent_id, child_id: task.id})));
  await insertRows(tx, 'task_links', ['parent_id', 'child_id'], links);
  await insertHistory('comments', historyOf(tasks, 'comments'));
  await tx.board.engine.announce(tx.db);
  const events = historyOf(tasks, 'events').map((event) => ({...event, run_id: runOf(event.task_id, event.run_id)}));
  await insertHistory('events', events);
  for (const {task, parents, isCopy} of tasks) {
    if (isCopy) continue;
    const {id, title, status, assignee = null} = task;
    tx.record({id, title, status, assignee}, 'created', {assignee, status, parents});
    // Without this event, Hermes Agent would take the block for a passing one and lift it.
    if (status === 'blocked') tx.record({id, title, status, assignee}, 'blocked', {reason: null});
  }
}

export interface ImportOptions {
  skipExisting?: boolean | undefined;
  dryRun?: boolean | undefined;
}

/** Adds the tasks in one transaction, or none of them. */
export function importTasks(board: Board, incoming: Incoming[], {skipExisting = false, dryRun}: ImportOptions = {}) {
  return board.write(async (tx) => {
    await tx.lockGraph();
    // Holding the parents keeps one from finishing unnoticed while its new children go in.
    const named = [...new Set(incoming.flatMap(({parents}) => parents))];
    for (let start = 0; board.locksRows && start < named.length; start += VALUES_AT_ONCE) {
      await tx.db
        .selectFrom('tasks')
        .select('id')
        .where('id', 'in', named.slice(start, start + VALUES_AT_ONCE))
        .forUpdate()
        .execute();
    }
    const tasks = await planImport(tx, incoming, skipExisting);
    if (!dryRun) await write(tx, tasks);
    return {
      imported: tasks.length,
      skipped: incoming.length - tasks.length,
      ids: dryRun ? [] : tasks.map(({task}) => task.id),
    };
  });
}
