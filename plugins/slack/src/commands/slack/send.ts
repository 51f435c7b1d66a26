import {addAbortSignal} from 'node:stream';
import {Args, Flags} from '@oclif/core';
import {readAtMost, UsageError} from 'hermes/kit';
import {decodeText, plural} from 'hermes/shared';
import {findPlace, labelOf} from '../../channels.ts';
import {MAX_TEXT_LENGTH, readUpload, send, textTooLong} from '../../send.ts';
import {channelArg, SlackCommand, threadFlag} from '../../slack-command.ts';

const MAX_BYTES_PER_CHARACTER = 4;

export default class SlackSend extends SlackCommand {
  static override summary = 'Post Markdown or a file to a channel.';
  static override examples = [
    '<%= config.bin %> slack send ops "Deployed **v2**"',
    '<%= config.bin %> -z "Summarise the last ten commits" | <%= config.bin %> slack send ops -',
    '<%= config.bin %> slack send ops "The full log" --file build.log',
  ];
  static override args = {
    channel: channelArg,
    text: Args.string({description: 'Markdown. With -, or without text and file, it is read from stdin.'}),
  };
  static override flags = {
    thread: threadFlag,
    file: Flags.string({summary: 'Upload this file.', helpValue: 'PATH'}),
    mentions: Flags.boolean({summary: 'Let <!channel>, <!here> and <@USER_ID> notify people.', default: false}),
  };

  async run() {
    const {args, flags} = await this.parse(SlackSend);
    const slack = this.connect();
    const upload = flags.file === undefined ? undefined : readUpload(flags.file);
    if (args.text === undefined && !upload && process.stdin.isTTY) {
      throw new UsageError('empty_message', 'There is nothing to send.', {suggestion: 'Give a text, - or --file.'});
    }
    const given = args.text ?? (upload ? '' : '-');
    const text = given === '-' ? await this.#readInput() : given;
    const place = await findPlace(slack, args.channel, flags.thread);
    const {mask} = await this.host.api();
    const sent = await send(slack, place, {text, upload, mentions: flags.mentions, mask});
    const what = [sent.ts.length > 0 && plural(sent.ts.length, 'message'), upload?.filename].filter(Boolean);
    this.log(`Sent ${what.join(' and ')} to ${place.thread ? 'a thread in ' : ''}${labelOf(place)}.`);
    return sent;
  }

  async #readInput(): Promise<string> {
    const signal = this.interrupts();
    const input = addAbortSignal(signal, process.stdin);
    const bytes = await readAtMost(input, MAX_TEXT_LENGTH * MAX_BYTES_PER_CHARACTER).finally(() =>
      signal.throwIfAborted(),
    );
    if (!bytes) throw textTooLong();
    return decodeText(bytes);
  }
}
