import {statSync} from 'node:fs';
import {formatBytes} from '../../kit/amounts.ts';
import {formatTable} from '../../kit/table.ts';
import {SessionsCommand} from '../../store/cli/sessions-command.ts';
import type {SessionTotals} from '../../store/session-stats.ts';

export default class SessionsStats extends SessionsCommand {
  static override summary = 'Count the saved sessions, their messages and their tokens.';
  static override examples = ['<%= config.bin %> sessions stats --json'];

  async run() {
    await this.parse(SessionsStats);
    const store = await this.store();
    const stats = await store.stats();
    const size = (path: string) => statSync(path, {throwIfNoEntry: false})?.size ?? 0;
    const bytes = size(store.path) + size(`${store.path}-wal`);

    const row = (name: string, {sessions, messages, tool_calls, input_tokens, output_tokens}: SessionTotals) => [
      name,
      sessions,
      messages,
      tool_calls,
      input_tokens,
      output_tokens,
    ];
    const rows = [...stats.by_source.map((totals) => row(totals.source, totals)), row('Total', stats)];
    this.log(await formatTable(['Source', 'Sessions', 'Messages', 'Tool calls', 'Tokens in', 'Tokens out'], rows));
    if (bytes > 0) this.log(`\n${store.path}: ${formatBytes(bytes)}`);
    return {...stats, path: store.path, size_bytes: bytes};
  }
}
