import {ExitCode} from 'hermes/shared';
import {CronCommand} from '../../cron-command.ts';
import {describeRun} from '../../present.ts';

export default class CronDaemon extends CronCommand {
  static override summary = 'Run jobs as they fall due, until interrupted. With --json, one line for each run.';
  static override examples = ['<%= config.bin %> cron daemon'];

  async run() {
    await this.parse(CronDaemon);
    const scheduler = await this.scheduler();
    this.note('Waiting for jobs. Ctrl+C stops.');
    await scheduler.serve(
      (run) => (this.jsonEnabled() ? process.stdout.write(`${JSON.stringify(run)}\n`) : this.log(describeRun(run))),
      (problem) => this.note(problem),
    );
    process.exitCode = ExitCode.interrupted;
  }
}
