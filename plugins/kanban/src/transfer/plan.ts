import {oneLine} from 'hermes/shared';
import type {Transaction} from '../board/board.ts';
import {newTaskId} from '../board/create.ts';
import {invalid} from '../board/fields.ts';
import {readBoardInfo} from '../board/info.ts';
import {isFinished, type Status} from '../board/model.ts';
import {badEntry, type Incoming} from './records.ts';

const BOARD_ID = /^t_[\w-]{1,60}$/;

export type Planned = Incoming & {task: {id: string; status: Status}};

/** Throws for the first task that waits for itself, however indirectly. */
function refuseCycles(tasks: Planned[]): void {
  const byId = new Map(tasks.map((entry) => [entry.task.id, entry]));
  const state = new Map<Planned, 'open' | 'clear'>();
  for (const start of tasks) {
    // A stack of our own, since a chain may be as long as the file.
    const path = state.has(start) ? [] : [{entry: start, next: 0}];
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const id = top.entry.parents[top.next++];
      state.set(top.entry, id === undefined ? 'clear' : 'open');
      if (id === undefined) path.pop();
      const parent = byId.get(id ?? '');
      if (parent && state.get(parent) === 'open') {
        const other = parent === top.entry ? 'itself' : `${parent.where.toLowerCase()}, which waits for it in turn`;
        throw badEntry(top.entry.where, invalid(`Its parents form a cycle: it waits for ${other}.`));
      }
      if (parent && !state.has(parent)) path.push({entry: parent, next: 0});
    }
  }
}

/** Gives each new task its id, parents and status on this board. Writes nothing. */
export async function planImport(tx: Transaction, incoming: Incoming[], skipExisting: boolean): Promise<Planned[]> {
  const existing = await tx.db.selectFrom('tasks').select(['id', 'status', 'idempotency_key']).execute();
  const onBoard = new Set(existing.map(({id}) => id));
  const statuses = new Map<string, Status>(existing.map(({id, status}) => [id, status]));
  const keys = new Map(
    existing.flatMap(({id, status, idempotency_key: key}) => (key && status !== 'archived' ? [[key, id]] : [])),
  );
  const stated = new Set(incoming.map(({task}) => task.id?.trim()));
  /** The board's id for each id in the file. Ids such as 1 and 2 only name rows. */
  const ids = new Map<string, string>();
  const {default_workdir} = await readBoardInfo(tx.board, tx.db);
  const workspace = default_workdir ? ({workspace_kind: 'dir', workspace_path: default_workdir} as const) : {};

  const planned: Planned[] = [];
  for (const entry of incoming) {
    const {task, where, isCopy} = entry;
    const name = task.id?.trim();
    if (name && ids.has(name)) throw badEntry(where, invalid(`The id "${oneLine(name, 60)}" is in the file twice.`));
    const key = task.status === 'archived' ? undefined : task.idempotency_key;
    const twin = name && onBoard.has(name) ? name : keys.get(key ?? '');
    if (twin && !skipExisting && (onBoard.has(twin) || !isCopy)) {
      const what = twin === name ? `${twin} is on the board already` : `${twin} has the same idempotency key`;
      throw badEntry(where, invalid(`${what}.`, 'Add --skip-existing to import only the new tasks.'));
    }
    if (twin && skipExisting) {
      if (name) ids.set(name, twin);
      continue;
    }
    let id = name && (isCopy || BOARD_ID.test(name)) ? name : '';
    while (!id || (id !== name && (statuses.has(id) || stated.has(id)))) id = newTaskId();
    if (name) ids.set(name, id);
    if (key) keys.set(key, id);
    const status = task.status ?? 'ready';
    statuses.set(id, status);
    const defaults = isCopy || name === id ? {} : {created_by: 'user', completed_at: status === 'done' ? tx.now : null};
    planned.push({
      ...entry,
      task: {created_at: tx.now, ...defaults, ...(task.workspace_kind ? {} : workspace), ...task, id, status},
    });
  }

  for (const entry of planned) {
    const resolve = (name: string) => {
      const id = ids.get(name) ?? (onBoard.has(name) ? name : undefined);
      if (id) return id;
      throw badEntry(
        entry.where,
        invalid(`The parent "${oneLine(name, 60)}" is neither in the file nor on the board.`),
      );
    };
    entry.parents = [...new Set(entry.parents.map(resolve))];
    const waits = entry.parents.some((id) => !isFinished(statuses.get(id) ?? 'done'));
    if (waits && entry.task.status === 'ready' && !entry.isCopy) entry.task.status = 'todo';
  }
  refuseCycles(planned);
  return planned;
}
