import {Args} from '@oclif/core';
import {HermesCommand, UsageError} from 'hermes/kit';
import {Consent} from '../../consent.ts';
import {GUARD_EVENT} from '../../events.ts';

export default class HooksRevoke extends HermesCommand {
  static override summary = 'Take back the consent to a command, and leave its hooks in the config.';
  static override examples = ['<%= config.bin %> hooks revoke ~/bin/guard.sh'];
  static override args = {command: Args.string({required: true, description: 'As `hooks list` shows it.'})};

  async run() {
    const command = (await this.parse(HooksRevoke)).args.command.trim();
    const revoked = await new Consent(await this.host.api()).revoke({command});
    if (revoked.length === 0) {
      throw new UsageError('not_found', `No approved hook has the command \`${command}\`.`, {
        suggestion: '`hermes hooks list` shows them.',
      });
    }
    const events = revoked.map(({event}) => event);
    this.log(`Revoked the consent for ${events.join(', ')}.`);
    if (events.includes(GUARD_EVENT))
      this.note(
        'A guard that lacks consent blocks the calls that it checks. To be rid of it, use `hermes hooks remove`.',
      );
    return {command, events};
  }
}
