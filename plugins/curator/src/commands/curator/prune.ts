import {Args, Flags} from '@oclif/core';
import {confirm} from 'hermes/kit';
import {plural} from 'hermes/shared';
import {CuratorCommand, dryRunFlag, yesFlag} from '../../curator-command.ts';
import {planPrune, planPurge} from '../../plan.ts';

export default class CuratorPrune extends CuratorCommand {
  static override summary = 'Archive unused or repeated skills.';
  static override description =
    "Without a selection it takes the agent's skills that are unused for curator.archive_after_days, and duplicates.";
  static override examples = [
    '<%= config.bin %> curator prune --dry-run',
    '<%= config.bin %> curator prune --days 60 --tag experiment --all --yes',
    '<%= config.bin %> curator prune --purge --days 180',
  ];
  static override strict = false;
  static override args = {name: Args.string({description: 'Only these skills.'})};
  static override outlivesReader = true;
  static override flags = {
    days: Flags.integer({summary: 'Skills unused for this long; with --purge, archived for this long.', min: 0}),
    tag: Flags.string({summary: 'Only skills with this tag. Repeat it for any of several.', multiple: true}),
    duplicates: Flags.boolean({summary: 'Skills that say the same as another.', exclusive: ['purge']}),
    all: Flags.boolean({summary: 'Include the skills that you wrote.'}),
    purge: Flags.boolean({summary: 'Delete skills from the archive instead.'}),
    'dry-run': dryRunFlag,
    yes: yesFlag,
  };

  async run() {
    const {argv, flags} = await this.parse(CuratorPrune);
    const {'dry-run': dryRun = false, purge} = flags;
    const selection = {...flags, names: argv.map(String)};
    const service = await this.skills();
    const doomed = purge ? planPurge(await service.archived(), selection) : undefined;
    const plan = doomed ? {skills: doomed, kept: []} : planPrune(this.host.profile(), await service.list(), selection);
    const action = purge ? 'delete' : 'archive';
    const count = plural(plan.skills.length, 'skill');
    await this.logPlan({[action]: plan.skills, keep: plan.kept}, {beforeAsking: !dryRun && !flags.yes});

    const question = purge ? `Delete ${count} from the archive for good?` : `Archive ${count}?`;
    const applied = !dryRun && plan.skills.length > 0 && (await confirm(question, flags));
    if (applied && doomed) await service.purge(doomed.map(({id}) => id));
    else if (applied) {
      await (await this.backups()).create('before a prune');
      await service.archive(plan.skills);
    }
    if (applied)
      this.log(purge ? `Deleted ${count}.` : `Archived ${count}. To bring one back: hermes curator restore NAME`);
    else this.log(dryRun ? `Would ${action} ${count}.` : `Nothing was ${action}d.`);
    return {dry_run: dryRun, action, applied, ...plan};
  }
}
