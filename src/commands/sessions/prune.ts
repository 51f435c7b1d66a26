import {Flags} from '@oclif/core';
import {confirm} from '../../kit/prompts.ts';
import {plural} from '../../kit/text.ts';
import {SessionsCommand, sourceFlag, yesFlag} from '../../store/cli/sessions-command.ts';

const DAY_MS = 86_400_000;

export default class SessionsPrune extends SessionsCommand {
  static override summary = 'Delete the sessions that have not been used for some time.';
  static override examples = [
    '<%= config.bin %> sessions prune --dry-run',
    '<%= config.bin %> sessions prune --older-than 30 --source cli --yes',
  ];
  static override flags = {
    'older-than': Flags.integer({
      summary: 'Days since the last use.',
      default: 90,
      min: 0,
      max: 100_000,
      helpValue: 'DAYS',
    }),
    source: sourceFlag,
    'dry-run': Flags.boolean({summary: 'List the sessions, and delete nothing.'}),
    yes: yesFlag,
  };

  async run() {
    const {flags} = await this.parse(SessionsPrune);
    const {'older-than': days, 'dry-run': dryRun = false, source} = flags;
    const store = await this.store();
    const scope = {before: new Date(Date.now() - days * DAY_MS), source};
    let result = await store.prune({...scope, dryRun: true});

    if (result.sessions.length > 0 && dryRun) {
      await this.logSessions(result.sessions);
    } else if (result.sessions.length > 0) {
      const question = `Delete ${plural(result.sessions.length, 'session')} not used for ${plural(days, 'day')}?`;
      result = (await confirm(question, flags)) ? await store.prune(scope) : {...result, sessions: []};
    }
    await this.announceDeletion(result.deleted);
    for (const {id} of result.skipped) this.remark(`Skipped ${id}, which is in use.`);
    this.log(`${dryRun ? 'Would delete' : 'Deleted'} ${plural(result.sessions.length, 'session')}.`);
    return {dry_run: dryRun, sessions: result.sessions, skipped: result.skipped};
  }
}
