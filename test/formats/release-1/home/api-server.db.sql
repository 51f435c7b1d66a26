pragma application_id = 0;
pragma user_version = 1;
pragma journal_mode = wal;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE documents (id text primary key, profile text, session_id text, tools text);
INSERT INTO documents VALUES('note-1','default','20261225_084031_9cadeb','[{"name":"read_note","description":"Read the note","parameters":{"type":"object","properties":{}},"access":"read","scope":"page"}]');
CREATE TABLE sessions (id text primary key, profile text not null, document_id text not null, is_stale integer not null);
INSERT INTO sessions VALUES('20261225_084031_9cadeb','default','note-1',0);
CREATE TABLE conversations (profile text not null, name text not null, session_id text not null, primary key (profile, name));
INSERT INTO conversations VALUES('default','greetings','20261225_084031_52af0a');
CREATE TABLE runs (
     id text primary key, profile text not null, session_id text not null, created_at text not null,
     record text not null, events text
   );
INSERT INTO runs VALUES('run_fca95be07655d01a5324621e','default','20261225_084031_9cadeb','2026-12-25T08:40:31.391Z','{"runId":"run_fca95be07655d01a5324621e","sessionId":"20261225_084031_9cadeb","profile":"default","documentId":"note-1","traceId":"trace_38b345bc9e7db4f465b2800e","status":"completed","input":"Show the plan","toolsets":["todo"],"output":"The plan is empty.","error":null,"usage":{"input_tokens":200,"output_tokens":20,"total_tokens":220},"createdAt":"2026-12-25T08:40:31.391Z","before":0,"after":4}','[{"event":"run.status","status":"queued"},{"event":"run.status","status":"running"},{"event":"message.complete"},{"event":"run.status","status":"tool_calling"},{"event":"tool.started","toolCallId":"call_14_0","tool":"todo","traceId":"trace_38b345bc9e7db4f465b2800e","auditId":"audit_c9cf9bc13958aa49ffe8c327","preview":"reading the plan","args":{}},{"event":"tool.completed","toolCallId":"call_14_0","tool":"todo","traceId":"trace_38b345bc9e7db4f465b2800e","auditId":"audit_c9cf9bc13958aa49ffe8c327","status":"ok","output":"The plan is empty.","duration":0,"error":false},{"event":"run.status","status":"running"},{"event":"message.delta","delta":"The plan is empty."},{"event":"message.complete"},{"event":"run.completed","status":"completed","output":"The plan is empty.","usage":{"input_tokens":200,"output_tokens":20,"total_tokens":220},"error":null,"code":null,"suggestion":null}]');
INSERT INTO runs VALUES('resp_35fd8811c4729300728a79f7','default','20261225_084031_52af0a','2026-12-25T08:40:31.543Z','{"runId":"resp_35fd8811c4729300728a79f7","sessionId":"20261225_084031_52af0a","profile":"default","documentId":null,"traceId":"trace_2ff9ec782324a0fa0862959a","status":"completed","input":"Hello","output":"Hello, Ada.","error":null,"usage":{"input_tokens":100,"output_tokens":10,"total_tokens":110},"createdAt":"2026-12-25T08:40:31.543Z","before":0,"after":2}','[{"event":"run.status","status":"queued"},{"event":"run.status","status":"running"},{"event":"message.delta","delta":"Hello, Ada."},{"event":"message.complete"},{"event":"run.completed","status":"completed","output":"Hello, Ada.","usage":{"input_tokens":100,"output_tokens":10,"total_tokens":110},"error":null,"code":null,"suggestion":null}]');
CREATE TABLE audit (
     audit_id text primary key, trace_id text not null, session_id text not null, run_id text not null,
     tool_call_id text not null, profile text not null, document_id text, tool text not null, context_scope text,
     summary text not null, status text not null, created_at text not null
   );
INSERT INTO audit VALUES('audit_c9cf9bc13958aa49ffe8c327','trace_38b345bc9e7db4f465b2800e','20261225_084031_9cadeb','run_fca95be07655d01a5324621e','call_14_0','default','note-1','todo',NULL,'reading the plan','ok','2026-12-25T08:40:31.496Z');
CREATE INDEX sessions_by_document on sessions (document_id);
CREATE INDEX runs_by_session on runs (session_id);
CREATE INDEX runs_by_age on runs (created_at);
CREATE INDEX audit_by_document on audit (document_id, tool);
CREATE INDEX audit_by_session on audit (session_id);
COMMIT;
