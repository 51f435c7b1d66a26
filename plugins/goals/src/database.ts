import {join} from 'node:path';
import type {GoalRow, GoalStatus, Milestone, OpenDatabase} from 'hermes/kit';
import type {Generated, Kysely} from 'kysely';

export const GOAL_STATUSES = ['active', 'completed', 'archived'] as const satisfies GoalStatus[];

export interface TaskLink {
  task_id: string;
  /** Null in a link that was made with format 1. */
  board: string | null;
}

interface Schema {
  goals: GoalRow;
  milestones: Milestone & {goal_id: string};
  goal_tasks: TaskLink & {id: Generated<number>; goal_id: string};
}

export type GoalDatabase = Kysely<Schema>;

const MIGRATIONS = [
  `create table goals (
     id text primary key,
     title text not null,
     description text,
     status text not null,
     deadline integer,
     manual_progress real,
     check_command text,
     check_cwd text,
     check_target real,
     checked_progress real,
     checked_at integer,
     check_error text,
     created_at integer not null,
     completed_at integer
   );
   create table milestones (
     goal_id text not null references goals (id),
     number integer not null,
     title text not null,
     deadline integer,
     done_at integer,
     primary key (goal_id, number)
   );
   create table goal_tasks (
     id integer primary key,
     goal_id text not null references goals (id),
     task_id text not null,
     unique (goal_id, task_id)
   );`,
  'alter table goal_tasks add column board text',
  'alter table goals add column check_confined integer',
];

/** "HGOL" */
const APPLICATION_ID = 0x48474f4c;

export const goalsFile = (home: string) => ({
  path: join(home, 'goals.db'),
  migrations: MIGRATIONS,
  applicationId: APPLICATION_ID,
});

export function openGoalDatabase(open: OpenDatabase, home: string): Promise<GoalDatabase> {
  return open<Schema>(goalsFile(home));
}
