import {Flags} from '@oclif/core';
import {HermesCommand} from 'hermes/kit';
import {timeZoneOf} from 'hermes/shared';
import {formatAllowances, readAllowances} from '../allowances.ts';
import {Ledger} from '../ledger.ts';
import {formatUsage, GROUPINGS, type Grouping, usageReport} from '../report.ts';
import {parseSince} from '../since.ts';
import {summarise} from '../totals.ts';

export default class Usage extends HermesCommand {
  static override summary = 'Show tokens and costs, budgets and account limits.';
  static override examples = ['<%= config.bin %> usage', '<%= config.bin %> usage --by day --since 7d'];
  static override flags = {
    by: Flags.string({summary: 'What each row stands for.', options: Object.keys(GROUPINGS), default: 'model'}),
    since: Flags.string({
      summary: 'A date, a span (12h, 7d, 2w), today, month or all. 1d is since midnight.',
      default: '30d',
      helpValue: 'WHEN',
    }),
    offline: Flags.boolean({summary: 'Do not ask providers for their account limits.'}),
  };

  async run() {
    const {flags} = await this.parse(Usage);
    const zone = timeZoneOf(this.host.profile());
    const since = parseSince(flags.since, new Date(), zone);
    const api = await this.host.api();
    const report = usageReport(new Ledger(api.profile.home), flags.by as Grouping, since, zone);
    const allowances = await readAllowances(api, flags);
    if (!this.jsonEnabled()) {
      const parts = [
        `${since ? `Since ${zone.format(since, 'day')}` : 'In all'}: ${summarise(report.total)}.`,
        ...(report.rows.length > 0 ? [await formatUsage(report.by, report.rows, report.total)] : []),
        ...(await formatAllowances(allowances, zone)),
      ];
      this.log(parts.join('\n\n'));
    }
    return {...report, ...allowances};
  }
}
