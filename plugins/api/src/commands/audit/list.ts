import {existsSync} from 'node:fs';
import {Flags} from '@oclif/core';
import {formatTable, HermesCommand} from 'hermes/kit';
import {timeZoneOf} from 'hermes/shared';
import {type AuditFilter, listAudit} from '../../audit.ts';
import {openRecords, recordsFile} from '../../database.ts';

const COLUMNS = {
  time: 'created_at',
  tool: 'tool',
  status: 'status',
  document: 'document_id',
  scope: 'context_scope',
  session: 'session_id',
  run: 'run_id',
  call: 'tool_call_id',
  trace: 'trace_id',
  audit: 'audit_id',
} as const;

export default class AuditList extends HermesCommand {
  static override summary = "List the tool calls of this profile's `hermes serve`, newest first.";
  static override examples = ['<%= config.bin %> audit list', '<%= config.bin %> audit list --document note-1 --json'];
  static override flags = {
    document: Flags.string({summary: 'Only those of this document.', helpValue: 'ID'}),
    session: Flags.string({summary: 'Only those of this session.', helpValue: 'ID'}),
    run: Flags.string({summary: 'Only those of this run.', helpValue: 'ID'}),
    limit: Flags.integer({summary: 'How many to show.', default: 50, min: 1, helpValue: 'N'}),
  };

  async run() {
    const {flags} = await this.parse(AuditList);
    const filter = {documentId: flags.document, sessionId: flags.session, runId: flags.run, limit: flags.limit};
    const entries = existsSync(recordsFile(this.host.location.home).path) ? await this.#read(filter) : [];
    const zone = timeZoneOf(this.host.profile());
    const shown = entries.map((entry) => ({...entry, created_at: zone.format(entry.created_at, 'second')}));
    const rows = shown.map((entry) => Object.values(COLUMNS).map((column) => entry[column] ?? '-'));
    this.log(rows.length > 0 ? await formatTable(Object.keys(COLUMNS), rows) : 'No tool calls are recorded.');
    return {entries};
  }

  async #read(filter: AuditFilter) {
    const db = await openRecords(this.host);
    return listAudit(db, filter).finally(() => db.destroy());
  }
}
