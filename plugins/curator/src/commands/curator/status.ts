import {formatTable} from 'hermes/kit';
import {timeZoneOf} from 'hermes/shared';
import {CuratorCommand} from '../../curator-command.ts';
import {daysSince, Policy} from '../../policy.ts';
import {nextRun, readState} from '../../schedule.ts';
import {settings} from '../../settings.ts';

export default class CuratorStatus extends CuratorCommand {
  static override summary = 'Show when the curator runs, and the skills that it looks after.';
  static override examples = ['<%= config.bin %> curator status'];

  async run() {
    await this.parse(CuratorStatus);
    const profile = this.host.profile();
    const service = await this.skills();
    await this.warnOfUnfinished();
    const state = readState(profile);
    const policy = new Policy(profile);
    const all = await service.list();
    const skills = all
      .filter((skill) => skill.owner === 'agent' || skill.pinned || policy.isManaged(skill))
      .sort((a, b) => a.last_activity_at.localeCompare(b.last_activity_at))
      .map((skill) => {
        const {name, state, pinned, use_count, last_activity_at} = skill;
        return {name, state, pinned, use_count, last_activity_at, protection: policy.protection(skill) ?? null};
      });
    const stale = all.filter((skill) => skill.state === 'stale').length;
    const counts = {active: all.length - stale, stale, archived: (await service.archived()).length};
    const enabled = profile.get(settings.enabled);
    const next = nextRun(profile, state);
    const next_run_at = next === undefined ? null : new Date(next).toISOString();
    const [staleDays, archiveDays] = [profile.get(settings.staleAfterDays), profile.get(settings.archiveAfterDays)];

    const zone = timeZoneOf(profile);
    const lastRun =
      state.last_run_at && state.last_run_summary && `${zone.format(state.last_run_at)}  ${state.last_run_summary}`;
    this.log(`Curator:  ${enabled ? (state.paused ? 'paused' : 'on') : 'off (curator.enabled)'}`);
    this.log(`Last run: ${lastRun || 'never'}`);
    if (next_run_at) this.log(`Next run: when a session ends after ${zone.format(next_run_at)}`);
    this.log(`Days without use: stale after ${staleDays}, archived after ${archiveDays}`);
    this.log(`Skills:   ${counts.active} active, ${counts.stale} stale, ${counts.archived} archived`);
    const rows = skills.map((skill) => [
      skill.name,
      skill.state,
      skill.use_count,
      Math.floor(daysSince(skill.last_activity_at)),
      skill.protection,
    ]);
    if (rows.length > 0)
      this.log(`\n${await formatTable(['Skill', 'State', 'Uses', 'Idle days', 'Kept because'], rows)}`);
    return {
      enabled,
      ...state,
      next_run_at,
      stale_after_days: staleDays,
      archive_after_days: archiveDays,
      counts,
      skills,
    };
  }
}
