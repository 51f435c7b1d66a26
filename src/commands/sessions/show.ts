import {inert} from '../../kit/text.ts';
import {SessionsCommand, sessionArg} from '../../store/cli/sessions-command.ts';
import {toPlainText, toTranscript} from '../../store/transcript.ts';

export default class SessionsShow extends SessionsCommand {
  static override summary = "Print a session's conversation.";
  static override examples = [
    '<%= config.bin %> sessions show latest',
    '<%= config.bin %> sessions show "Release notes" --json',
  ];
  static override args = {session: sessionArg};

  async run() {
    const {args} = await this.parse(SessionsShow);
    const session = await this.find(args.session, {orElsewhere: true});
    const transcript = toTranscript(session, await (await this.store()).read(session.id));
    // Inert in a pipe too, since that usually ends in a pager.
    if (!this.jsonEnabled()) this.log(inert(toPlainText(transcript, this.zone)));
    return transcript;
  }
}
