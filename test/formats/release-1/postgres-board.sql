CREATE SCHEMA kanban;
CREATE TABLE kanban.board_meta (
    key text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL
);
CREATE TABLE kanban.task_comments (
    id bigint NOT NULL,
    task_id text NOT NULL COLLATE pg_catalog."C",
    author text NOT NULL,
    body text NOT NULL,
    created_at bigint NOT NULL
);
CREATE SEQUENCE kanban.task_comments_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE kanban.task_comments_id_seq OWNED BY kanban.task_comments.id;
CREATE TABLE kanban.task_events (
    id bigint NOT NULL,
    task_id text NOT NULL COLLATE pg_catalog."C",
    run_id bigint,
    kind text NOT NULL,
    payload text,
    created_at bigint NOT NULL
);
CREATE SEQUENCE kanban.task_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE kanban.task_events_id_seq OWNED BY kanban.task_events.id;
CREATE TABLE kanban.task_links (
    parent_id text NOT NULL COLLATE pg_catalog."C",
    child_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE kanban.task_runs (
    id bigint NOT NULL,
    task_id text NOT NULL COLLATE pg_catalog."C",
    profile text,
    step_key text,
    status text NOT NULL,
    claim_lock text,
    claim_expires bigint,
    worker_pid bigint,
    max_runtime_seconds bigint,
    last_heartbeat_at bigint,
    started_at bigint NOT NULL,
    ended_at bigint,
    outcome text,
    summary text,
    metadata text,
    error text,
    lease_seconds bigint
);
CREATE SEQUENCE kanban.task_runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE kanban.task_runs_id_seq OWNED BY kanban.task_runs.id;
CREATE TABLE kanban.tasks (
    id text NOT NULL COLLATE pg_catalog."C",
    title text NOT NULL,
    body text,
    assignee text,
    status text NOT NULL,
    priority bigint DEFAULT 0,
    created_by text,
    created_at bigint NOT NULL,
    started_at bigint,
    completed_at bigint,
    workspace_kind text DEFAULT 'scratch'::text NOT NULL,
    workspace_path text,
    branch_name text,
    project_id text,
    claim_lock text,
    claim_expires bigint,
    tenant text,
    result text,
    idempotency_key text,
    consecutive_failures bigint DEFAULT 0 NOT NULL,
    worker_pid bigint,
    last_failure_error text,
    max_runtime_seconds bigint,
    last_heartbeat_at bigint,
    current_run_id bigint,
    workflow_template_id text,
    current_step_key text,
    skills text,
    model_override text,
    max_retries bigint,
    goal_mode bigint DEFAULT 0 NOT NULL,
    goal_max_turns bigint,
    session_id text,
    block_kind text,
    block_recurrences bigint DEFAULT 0 NOT NULL,
    labels text,
    due_at bigint,
    verify_command text,
    rowid bigint NOT NULL
);
CREATE SEQUENCE kanban.tasks_rowid_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE kanban.tasks_rowid_seq OWNED BY kanban.tasks.rowid;
ALTER TABLE ONLY kanban.task_comments ALTER COLUMN id SET DEFAULT nextval('kanban.task_comments_id_seq'::regclass);
ALTER TABLE ONLY kanban.task_events ALTER COLUMN id SET DEFAULT nextval('kanban.task_events_id_seq'::regclass);
ALTER TABLE ONLY kanban.task_runs ALTER COLUMN id SET DEFAULT nextval('kanban.task_runs_id_seq'::regclass);
ALTER TABLE ONLY kanban.tasks ALTER COLUMN rowid SET DEFAULT nextval('kanban.tasks_rowid_seq'::regclass);
INSERT INTO kanban.board_meta VALUES ('format', '1');
INSERT INTO kanban.board_meta VALUES ('info', '{"name":"Team board","description":"","created_at":1798189697,"slug":"default","default_workdir":null}');
INSERT INTO kanban.task_comments VALUES (1, 't_0c11a25f', 'default', 'Keep the old flag', 1798188024);
INSERT INTO kanban.task_events VALUES (1, 't_0c11a25f', NULL, 'created', '{"assignee":"ada","status":"ready","parents":[]}', 1798188023);
INSERT INTO kanban.task_events VALUES (2, 't_2e1b8bb6', NULL, 'created', '{"assignee":null,"status":"todo","parents":["t_0c11a25f"]}', 1798188023);
INSERT INTO kanban.task_events VALUES (3, 't_0c11a25f', NULL, 'commented', '{"author":"default","len":17}', 1798188024);
INSERT INTO kanban.task_events VALUES (4, 't_0c11a25f', 1, 'claimed', '{"lock":"laptop:9294","expires":1798188924,"run_id":1}', 1798188024);
INSERT INTO kanban.task_events VALUES (5, 't_0c11a25f', 1, 'completed', '{"summary":"Parser written"}', 1798188024);
INSERT INTO kanban.task_events VALUES (6, 't_2e1b8bb6', NULL, 'promoted', NULL, 1798188024);
INSERT INTO kanban.task_events VALUES (7, 't_2e1b8bb6', 2, 'blocked', '{"reason":"Waiting for review","kind":null}', 1798188024);
INSERT INTO kanban.task_links VALUES ('t_0c11a25f', 't_2e1b8bb6');
INSERT INTO kanban.task_runs VALUES (1, 't_0c11a25f', 'ada', NULL, 'done', NULL, NULL, NULL, NULL, 1798188024, 1798188024, 1798188024, 'completed', 'Parser written', '{"tests":12}', NULL, 900);
INSERT INTO kanban.task_runs VALUES (2, 't_2e1b8bb6', NULL, NULL, 'blocked', NULL, NULL, NULL, NULL, NULL, 1798188024, 1798188024, 'blocked', 'Waiting for review', NULL, NULL, NULL);
INSERT INTO kanban.tasks VALUES ('t_0c11a25f', 'Write the parser', 'Handle "quotes",
and 中文', 'ada', 'done', 3, 'user', 1798188023, 1798188024, 1798188024, 'scratch', '/home/ada/.hermes/kanban/workspaces/t_0c11a25f', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, 1798188024, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, 0, '["core"]', 4076092799, NULL, 1);
INSERT INTO kanban.tasks VALUES ('t_2e1b8bb6', 'Ship it', NULL, NULL, 'blocked', 0, 'user', 1798188023, NULL, NULL, 'scratch', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'ship', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL, 0, NULL, NULL, 'make test', 2);
SELECT pg_catalog.setval('kanban.task_comments_id_seq', 1, true);
SELECT pg_catalog.setval('kanban.task_events_id_seq', 7, true);
SELECT pg_catalog.setval('kanban.task_runs_id_seq', 2, true);
SELECT pg_catalog.setval('kanban.tasks_rowid_seq', 2, true);
ALTER TABLE ONLY kanban.board_meta
    ADD CONSTRAINT board_meta_pkey PRIMARY KEY (key);
ALTER TABLE ONLY kanban.task_comments
    ADD CONSTRAINT task_comments_pkey PRIMARY KEY (id);
ALTER TABLE ONLY kanban.task_events
    ADD CONSTRAINT task_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY kanban.task_links
    ADD CONSTRAINT task_links_pkey PRIMARY KEY (parent_id, child_id);
ALTER TABLE ONLY kanban.task_runs
    ADD CONSTRAINT task_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY kanban.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);
CREATE INDEX idx_comments_task ON kanban.task_comments USING btree (task_id, created_at);
CREATE INDEX idx_events_reopened ON kanban.task_events USING btree (task_id) WHERE (kind = 'reopened'::text);
CREATE INDEX idx_events_task ON kanban.task_events USING btree (task_id, created_at);
CREATE INDEX idx_links_child ON kanban.task_links USING btree (child_id);
CREATE INDEX idx_runs_task ON kanban.task_runs USING btree (task_id, started_at);
CREATE INDEX idx_tasks_assignee_status ON kanban.tasks USING btree (assignee, status);
CREATE INDEX idx_tasks_due ON kanban.tasks USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX idx_tasks_idempotency ON kanban.tasks USING btree (idempotency_key);
CREATE INDEX idx_tasks_order ON kanban.tasks USING btree (priority DESC, created_at);
CREATE INDEX idx_tasks_queue ON kanban.tasks USING btree (status, priority DESC, created_at);
CREATE INDEX idx_tasks_status ON kanban.tasks USING btree (status);
CREATE INDEX idx_tasks_tenant ON kanban.tasks USING btree (tenant);
