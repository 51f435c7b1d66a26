pragma application_id = 1212632908;
pragma user_version = 1;
pragma journal_mode = wal;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE goals (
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
INSERT INTO goals VALUES('g_ad27c5c8','Launch','The first release','active',4084041599,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798188025,NULL);
CREATE TABLE milestones (
     goal_id text not null references goals (id),
     number integer not null,
     title text not null,
     deadline integer,
     done_at integer,
     primary key (goal_id, number)
   );
INSERT INTO milestones VALUES('g_ad27c5c8',1,'Beta',NULL,1798188026);
INSERT INTO milestones VALUES('g_ad27c5c8',2,'Docs',NULL,NULL);
CREATE TABLE goal_tasks (
     id integer primary key,
     goal_id text not null references goals (id),
     task_id text not null,
     unique (goal_id, task_id)
   );
INSERT INTO goal_tasks VALUES(1,'g_ad27c5c8','t_0c11a25f');
COMMIT;
