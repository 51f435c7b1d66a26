import {confirm} from '../../kit/prompts.ts';
import {plural} from '../../kit/text.ts';
import {label, SessionsCommand, sessionArg, yesFlag} from '../../store/cli/sessions-command.ts';

export default class SessionsDelete extends SessionsCommand {
  static override summary = 'Delete a session for good, with its child agents and saved outputs.';
  static override examples = ['<%= config.bin %> sessions delete 20260525_164106_a004ab --yes'];
  static override args = {session: sessionArg};
  static override flags = {yes: yesFlag};

  async run() {
    const {args, flags} = await this.parse(SessionsDelete);
    const session = await this.find(args.session);
    const question = `Delete session ${session.id} ("${label(session)}", ${plural(session.message_count, 'message')})?`;
    const deleted = await confirm(question, flags);
    if (deleted) await this.announceDeletion(await (await this.store()).delete(session.id));
    this.log(deleted ? `Deleted session ${session.id}.` : 'Nothing was deleted.');
    return {id: session.id, deleted};
  }
}
