import {timeZoneOf} from 'hermes/shared';
import {CronCommand} from '../../cron-command.ts';
import {readJobs} from '../../job-file.ts';
import {localTime} from '../../present.ts';
import {isRunning, lastTick} from '../../scheduler.ts';

export default class CronStatus extends CronCommand {
  static override summary = 'Say when jobs were last looked at, and what runs next.';
  static override examples = ['<%= config.bin %> cron status'];

  async run() {
    await this.parse(CronStatus);
    const profile = this.host.profile();
    const jobs = readJobs(profile.home);
    const active = jobs.filter(({enabled}) => enabled !== false);
    const status = {
      timezone: timeZoneOf(profile).name,
      last_tick_at: lastTick(profile.home),
      active: active.length,
      running: jobs.filter(isRunning).map(({id}) => id),
      failing: jobs.filter(({last_status}) => last_status === 'error' || last_status === 'missed').map(({id}) => id),
      next_run_at:
        active.flatMap(({next_run_at}) => next_run_at ?? []).sort((a, b) => Date.parse(a) - Date.parse(b))[0] ?? null,
    };
    this.log(`Last tick: ${localTime(status.last_tick_at, profile) || 'never; start `hermes cron daemon`'}`);
    this.log(`Next run:  ${localTime(status.next_run_at, profile) || 'none'} (${status.timezone})`);
    this.log(`Jobs:      ${status.active} active, ${status.running.length} running, ${status.failing.length} failing`);
    return status;
  }
}
