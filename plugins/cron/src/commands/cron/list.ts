import {Flags} from '@oclif/core';
import {CronCommand} from '../../cron-command.ts';
import {readJobs} from '../../job-file.ts';
import {describeJobs} from '../../present.ts';

export default class CronList extends CronCommand {
  static override summary = 'List the jobs.';
  static override examples = ['<%= config.bin %> cron list --all'];
  static override flags = {all: Flags.boolean({summary: 'Completed jobs too.'})};

  async run() {
    const {flags} = await this.parse(CronList);
    const jobs = readJobs(this.host.location.home).filter(
      ({state, last_status}) => flags.all || state !== 'completed' || last_status === 'missed',
    );
    this.log(await describeJobs(jobs, this.host.profile()));
    return jobs;
  }
}
