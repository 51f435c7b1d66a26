import {Args} from '@oclif/core';
import {HermesCommand, UsageError} from 'hermes/kit';
import {plural} from 'hermes/shared';
import {Consent} from '../../consent.ts';
import {removeHooks} from '../../edit.ts';
import {eventName} from '../../events.ts';

export default class HooksRemove extends HermesCommand {
  static override summary = 'Remove a hook, and the consent to it.';
  static override hiddenAliases = ['hooks:rm'];
  static override examples = [
    '<%= config.bin %> hooks remove pre_tool_call ~/bin/guard.sh',
    '<%= config.bin %> hooks remove on_session_end',
  ];
  static override args = {
    event: Args.string({required: true, description: 'Its event.'}),
    command: Args.string({description: "Its command, as in the config. Without it, all the event's hooks go."}),
  };

  async run() {
    const {args} = await this.parse(HooksRemove);
    const [event, command] = [eventName(args.event), args.command?.trim()];
    const api = await this.host.api();
    const removed = await removeHooks(api.profile, event, command);
    if (removed === 0) {
      throw new UsageError('not_found', `There is no ${event} hook${command ? ` \`${command}\`` : ''}.`, {
        suggestion: '`hermes hooks list` shows them.',
      });
    }
    await new Consent(api).revoke({event, command});
    this.log(`Removed ${plural(removed, `${event} hook`)}.`);
    return {event, removed};
  }
}
