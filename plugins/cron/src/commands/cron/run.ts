import {ExitCode} from 'hermes/shared';
import {CronCommand, jobArg} from '../../cron-command.ts';
import {describeRun} from '../../present.ts';

export default class CronRun extends CronCommand {
  static override summary = 'Run a job now and print its result. Its schedule stays as it is.';
  static override examples = ['<%= config.bin %> cron run standup'];
  static override args = jobArg;

  async run() {
    const {args} = await this.parse(CronRun);
    const run = await (await this.scheduler()).runNow(args.job);
    if (run.output) this.log(run.output);
    this.note(describeRun(run));
    if (!run.ok) process.exitCode = this.interrupts().aborted ? ExitCode.interrupted : ExitCode.failed;
    return run;
  }
}
