import {Args} from '@oclif/core';
import {CronCommand} from '../../cron-command.ts';
import {describeVersions} from '../../present.ts';

export default class CronHistory extends CronCommand {
  static override summary = 'List removed jobs and the earlier versions of jobs, the newest first.';
  static override examples = ['<%= config.bin %> cron history', '<%= config.bin %> cron history standup --json'];
  static override args = {job: Args.string({description: 'Only this job: its id, the start of its id, or its name.'})};

  async run() {
    const {args} = await this.parse(CronHistory);
    const versions = (await this.jobs()).versions(args.job);
    this.log(await describeVersions(versions, this.host.profile()));
    return versions;
  }
}
