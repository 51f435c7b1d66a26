import {Args, Flags} from '@oclif/core';
import {inert, plural} from '../../kit/text.ts';
import {label, limitFlag, SessionsCommand, sourceFlag} from '../../store/cli/sessions-command.ts';

export default class SessionsSearch extends SessionsCommand {
  static override summary = 'Find sessions by text in their messages, tool calls or title.';
  static override description =
    'One message, or the title, must contain every word. Case is ignored, and punctuation is matched as typed.';
  static override examples = [
    '<%= config.bin %> sessions search nginx timeout',
    `<%= config.bin %> sessions search '"connection refused"' --limit 5`,
    '<%= config.bin %> sessions search -- --force',
  ];
  static override strict = false;
  static override args = {query: Args.string({description: 'Words, and phrases in double quotes.'})};
  static override flags = {
    source: sourceFlag,
    limit: limitFlag,
    rebuild: Flags.boolean({summary: 'First rebuild the index from the saved messages.'}),
  };

  async run() {
    const {argv, flags} = await this.parse(SessionsSearch);
    const store = await this.store();
    const rebuilt = flags.rebuild ? {indexed: await store.rebuildIndex()} : undefined;
    if (rebuilt) this.remark(`Indexed ${plural(rebuilt.indexed, 'message')}.`);
    if (rebuilt && argv.length === 0) return {...rebuilt, sessions: []};

    const sessions = await store.search(argv.join(' '), flags);
    if (sessions.length === 0) this.remark('No session matches.');
    for (const {match, ...session} of sessions) {
      this.log(`${session.id}  ${this.zone.format(session.updated_at)}  ${label(session)}`);
      this.log(`  ${match.in}: ${inert(match.snippet)}`);
    }
    await this.remarkOnMigration();
    return {...rebuilt, sessions};
  }
}
