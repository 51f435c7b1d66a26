-- A goals.db of format 3. Users have such files, so never edit this one.
pragma application_id = 1212632908;
pragma user_version = 3;

create table goals (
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
  completed_at integer,
  check_confined integer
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
  board text,
  unique (goal_id, task_id)
);

insert into goals values
  ('g_0a1b2c3d', 'Twelve guides', 'One a month', 'active', 1820000000, null, 'ls | wc -l', '/docs', 12, 25, 1790000900, null, 1790000000, null, 1);
insert into milestones values ('g_0a1b2c3d', 1, 'Outline', 1791000000, 1790000500);
insert into goal_tasks values (1, 'g_0a1b2c3d', 't_0c3d9e41', 'default');
