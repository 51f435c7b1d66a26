import {ExitCode} from 'hermes/shared';
import {CronCommand} from '../../cron-command.ts';
import type {JobRun} from '../../job-types.ts';
import {describeRun} from '../../present.ts';

export default class CronTick extends CronCommand {
  static override summary = 'Run the jobs that are due, and exit. Several may tick at once.';
  static override examples = ['<%= config.bin %> cron tick'];

  async run() {
    await this.parse(CronTick);
    const runs: JobRun[] = [];
    await (await this.scheduler()).tick((run) => {
      runs.push(run);
      this.log(describeRun(run));
    });
    if (runs.some(({ok}) => !ok)) process.exitCode = this.interrupts().aborted ? ExitCode.interrupted : ExitCode.failed;
    return runs;
  }
}
