import {Args, Flags} from '@oclif/core';
import {confirm, HermesError, withSpinner} from 'hermes/kit';
import {errorMessage} from 'hermes/shared';
import {fetchLatest, installSkill} from '../../hub/install.ts';
import {diffTrees} from '../../library/diff.ts';
import type {OwnedSkill} from '../../library/inventory.ts';
import {requireSkill} from '../../library/lookup.ts';
import {contentHash, readTree} from '../../library/tree.ts';
import {SkillsCommand, yesFlag} from '../../skills-command.ts';

export default class SkillsUpdate extends SkillsCommand {
  static override summary = 'Update installed skills from their sources.';
  static override examples = ['<%= config.bin %> skills update', '<%= config.bin %> skills update pdf --force --yes'];
  static override outlivesReader = true;
  static override args = {name: Args.string({description: 'One skill; all by default.'})};
  static override flags = {
    force: Flags.boolean({summary: 'Also replace skills that you changed.'}),
    'dry-run': Flags.boolean({summary: 'Show the changes, and make none.'}),
    yes: yesFlag,
  };

  async run() {
    const {args, flags} = await this.parse(SkillsUpdate);
    const inventory = await this.inventory();
    const chosen = args.name
      ? [requireSkill(inventory, args.name)]
      : inventory.skills.filter(({owner}) => owner === 'hub');
    const skills: {name: string; status: string}[] = [];
    const failures: string[] = [];
    for (const skill of chosen) {
      const latest = await withSpinner(`Checking ${skill.name}`, () => fetchLatest(this.library, skill)).catch(
        (error) => {
          if (args.name) throw error;
          failures.push(`${skill.name}: ${errorMessage(error)}`);
        },
      );
      if (!latest) continue;
      const status = await this.update(skill, latest, flags);
      skills.push({name: skill.name, status});
      this.log(`${skill.name}: ${status === 'modified' ? 'kept, since you changed it; --force replaces it' : status}`);
    }
    if (failures.length > 0) throw new HermesError('update_failed', `Could not update ${failures.join('\n')}`);
    if (chosen.length === 0) this.log('No skill is installed from a source.');
    return {skills};
  }

  private async update(
    {name, folder, installation}: OwnedSkill,
    latest: Awaited<ReturnType<typeof fetchLatest>>,
    flags: {force: boolean; 'dry-run': boolean; yes: boolean},
  ): Promise<string> {
    if (contentHash(latest.tree) === installation?.content_hash) return 'current';
    const present = readTree(folder);
    if (contentHash(present) !== installation?.content_hash && !flags.force) return 'modified';
    this.note(diffTrees(name, present, latest.tree).trimEnd());
    if (flags['dry-run'] || !(await confirm(`Update ${name}?`, flags))) return 'outdated';
    await installSkill(this.library, latest, {force: true});
    return 'updated';
  }
}
