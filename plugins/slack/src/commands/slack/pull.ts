import {Flags} from '@oclif/core';
import {timeZoneOf} from 'hermes/shared';
import {findPlace} from '../../channels.ts';
import {formatMessages, parseSince, pull} from '../../pull.ts';
import {channelArg, SlackCommand, threadFlag} from '../../slack-command.ts';

export default class SlackPull extends SlackCommand {
  static override summary = "Print a channel's latest messages, with their threads.";
  static override examples = [
    '<%= config.bin %> slack pull ops --limit 20',
    '<%= config.bin %> slack pull ops --since 1d | <%= config.bin %> -z "What is still open?"',
  ];
  static override args = {channel: channelArg};
  static override flags = {
    since: Flags.string({
      summary: 'From this time on, such as 2h, 3d, yesterday or 2027-03-01. 1d is 24 hours.',
      helpValue: 'TIME',
    }),
    limit: Flags.integer({summary: 'The most messages: 100 by default, and all with --since.', helpValue: 'N', min: 1}),
    thread: threadFlag,
  };

  async run() {
    const {args, flags} = await this.parse(SlackPull);
    const zone = timeZoneOf(this.host.profile());
    const since = flags.since === undefined ? undefined : parseSince(flags.since, new Date(), zone);
    const limit = flags.limit ?? (since ? Number.POSITIVE_INFINITY : 100);
    const slack = this.connect();
    const pulled = await pull(slack, await findPlace(slack, args.channel, flags.thread), {since, limit});
    if (pulled.messages.length > 0) this.log(formatMessages(pulled.messages, zone));
    else this.note('No messages.');
    if (pulled.has_more && !flags.limit) this.note('Older messages are left out. Use --limit or --since for more.');
    return pulled;
  }
}
