import {join} from 'node:path';
import Sqlite from 'better-sqlite3';
import {HERMES} from '../folders.ts';
import type {Board} from './contender.ts';

/** A board in use: most tasks done, one in four with a parent, some blocked or overdue, and an event for each. */
function addTasks(path: string, size: number): void {
  const db = new Sqlite(path);
  db.exec(`
    begin;
    with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < ${size})
    insert into tasks (id, title, body, assignee, status, priority, labels, due_at, created_by, created_at)
    select printf('t_%08x', n * 2654435761 % 4294967296), 'Task number ' || n, 'What task ' || n || ' is about.',
      'person' || n % 7,
      case when n % 100 = 3 then 'blocked' when n % 100 = 4 then 'todo' when n % 10 < 7 then 'done' else 'ready' end,
      n % 3, '["area' || n % 5 || '"]', case when n % 50 = 9 then unixepoch() - 86400 end, 'user', unixepoch() - ${size} + n
    from numbers;
    insert into task_links select parent.id, child.id from tasks child join tasks parent on parent.rowid = child.rowid - 1
    where child.rowid % 4 = 0 and (parent.status = 'done' or child.status = 'todo');
    insert into task_events (task_id, kind, created_at) select id, 'created', created_at from tasks;
    commit;`);
  db.close();
}

/** Hermes Agent has the same commands and the same database. */
export const hermesStyleBoard: Board = {
  async fill({run, exec, home}, size) {
    await run('kanban', 'init');
    // Ours adds the columns that only it has.
    await exec(...HERMES, 'kanban', 'init');
    addTasks(join(home, '.hermes', 'kanban.db'), size);
  },
  holds({home}, title) {
    const db = new Sqlite(join(home, '.hermes', 'kanban.db'));
    const found = db.prepare('select 1 from tasks where title = ?').get(title);
    db.close();
    return Boolean(found);
  },
  create: (title) => ['kanban', 'create', title],
  showFirst: ['kanban', 'show', 't_9e3779b1'],
  listFifty: ['kanban', 'list', '--limit', '50'],
  listJson: ['kanban', 'list', '--json'],
  diagnostics: ['kanban', 'diagnostics', '--json'],
};
