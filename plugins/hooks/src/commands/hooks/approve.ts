import {Args, Flags} from '@oclif/core';
import {confirm, HermesCommand, UsageError} from 'hermes/kit';
import {plural} from 'hermes/shared';
import {surveyHooks} from '../../survey.ts';

export default class HooksApprove extends HermesCommand {
  static override summary = 'Consent to hooks that are new in the config, or whose script has changed.';
  static override examples = ['<%= config.bin %> hooks approve', '<%= config.bin %> hooks approve ~/bin/guard.sh -y'];
  static override args = {command: Args.string({description: 'Only the hooks with this command.'})};
  static override flags = {yes: Flags.boolean({char: 'y', summary: 'Do not ask about each.'})};

  async run() {
    const {args, flags} = await this.parse(HooksApprove);
    const {hooks, describe, approve} = surveyHooks(await this.host.api());
    const chosen = hooks.filter((hook) => !args.command || describe(hook).command === args.command.trim());
    if (args.command && chosen.length === 0) {
      throw new UsageError('not_found', `No hook has the command \`${args.command}\`.`, {
        suggestion: '`hermes hooks list` shows them.',
      });
    }
    const approved = [];
    for (const hook of chosen) {
      const {event, command, consent} = describe(hook);
      if (consent === 'approved' || !(await confirm(`Let the ${event} hook \`${command}\` run?`, flags))) continue;
      await approve(hook);
      approved.push({event, command});
    }
    this.log(`Approved ${plural(approved.length, 'hook')}.`);
    return {approved};
  }
}
