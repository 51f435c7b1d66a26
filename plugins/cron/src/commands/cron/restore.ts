import {Args} from '@oclif/core';
import {CronCommand, jobArg} from '../../cron-command.ts';

export default class CronRestore extends CronCommand {
  static override summary = 'Bring back a removed job, or an earlier version of one.';
  static override examples = ['<%= config.bin %> cron restore standup', '<%= config.bin %> cron restore standup 3'];
  static override args = {
    ...jobArg,
    number: Args.integer({description: 'Its number in `cron history`.', default: 1, min: 1}),
  };

  async run() {
    const {args} = await this.parse(CronRestore);
    return this.report('Restored', await (await this.jobs()).restore(args.job, args.number));
  }
}
