import {Args, Flags} from '@oclif/core';
import {formatTable, HermesCommand, type SkillChoice, type SkillsService, UsageError} from 'hermes/kit';
import {Backups} from './backups.ts';
import {settings} from './settings.ts';

export const nameArg = Args.string({description: "The skill's name.", required: true});
export const yesFlag = Flags.boolean({char: 'y', summary: 'Do not ask.'});
export const dryRunFlag = Flags.boolean({summary: 'Show the plan, and change nothing.'});

export abstract class CuratorCommand extends HermesCommand {
  protected async skills(): Promise<SkillsService> {
    const skills = await (await this.host.api()).service('skills');
    if (skills) return skills;
    throw new UsageError('skills_disabled', 'The curator needs the skills plugin, which is disabled.', {
      suggestion: 'Run `hermes plugins enable skills`.',
    });
  }

  protected async backups(): Promise<Backups> {
    return new Backups(await this.skills(), this.host.profile().get(settings.keepBackups));
  }

  protected async warnOfUnfinished(): Promise<void> {
    const unfinished = (await this.backups()).unfinished();
    if (unfinished) this.note(`Warning: ${unfinished.message}\n${unfinished.suggestion}`);
  }

  /** Under `--json` the table goes to stderr, if someone is about to be asked about it. */
  protected async logPlan(actions: Record<string, SkillChoice[]>, {beforeAsking = false} = {}): Promise<void> {
    const rows = Object.entries(actions).flatMap(([action, skills]) =>
      skills.map(({name, reason}) => [name, action, reason]),
    );
    if (rows.length === 0) return;
    const table = await formatTable(['Skill', 'Action', 'Reason'], rows);
    if (this.jsonEnabled() && beforeAsking) this.note(table);
    else this.log(table);
  }
}
