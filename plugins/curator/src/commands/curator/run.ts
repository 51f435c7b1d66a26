import {CuratorCommand, dryRunFlag} from '../../curator-command.ts';
import {planAging} from '../../plan.ts';
import {changeState, readState} from '../../schedule.ts';

export default class CuratorRun extends CuratorCommand {
  static override summary = "Mark the agent's unused skills as stale, and archive the long unused.";
  static override examples = ['<%= config.bin %> curator run --dry-run', '<%= config.bin %> curator run'];
  static override outlivesReader = true;
  static override flags = {'dry-run': dryRunFlag};

  async run() {
    const {'dry-run': dryRun = false} = (await this.parse(CuratorRun)).flags;
    const profile = this.host.profile();
    const skills = await this.skills();
    // A damaged state must stop the run before it changes anything.
    readState(profile);
    const plan = planAging(profile, await skills.list());
    const {archived, stale, revived} = plan;
    const summary = `${stale.length} marked stale, ${archived.length} archived, ${revived.length} active again.`;
    await this.logPlan({archive: archived, 'mark stale': stale, 'mark active': revived});
    if (!dryRun) {
      if (archived.length > 0) await (await this.backups()).create('before a run');
      await skills.archive(archived);
      await skills.setStates([
        ...stale.map(({name}) => ({name, state: 'stale' as const})),
        ...revived.map(({name}) => ({name, state: 'active' as const})),
      ]);
      const last = {last_run_at: new Date().toISOString(), last_run_summary: summary};
      await changeState(profile, ({run_count}) => ({...last, run_count: run_count + 1}));
    }
    this.log(`${dryRun ? 'A run would leave ' : ''}${summary}`);
    return {dry_run: dryRun, ...plan};
  }
}
