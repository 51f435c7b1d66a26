-- The least that an import reads of Hermes Agent's sessions.
create table sessions (id text primary key, source text, title text, started_at real);
create table messages (id integer primary key, session_id text, role text, content text, timestamp real);
insert into sessions values ('20260301_090000_0a1b2c', 'cli', 'Old times', 1772355600);
insert into messages values (1, '20260301_090000_0a1b2c', 'user', 'Are you there?', 1772355600);
insert into messages values (2, '20260301_090000_0a1b2c', 'assistant', 'I am.', 1772355601);
