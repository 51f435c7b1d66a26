import {formatTable} from 'hermes/kit';
import {oneLine} from 'hermes/shared';
import {listChannels} from '../../channels.ts';
import {SlackCommand} from '../../slack-command.ts';

export default class SlackChannels extends SlackCommand {
  static override summary = 'List the channels that the app sees, and whether it is in them.';
  static override examples = ['<%= config.bin %> slack channels'];

  async run() {
    await this.parse(SlackChannels);
    const channels = await listChannels(this.connect());
    const rows = channels.map(({name, id, is_private, is_member, topic}) => [
      `#${name}`,
      id,
      is_private ? 'private' : 'public',
      is_member ? 'yes' : 'no',
      oneLine(topic, 50),
    ]);
    this.log(await formatTable(['Channel', 'Id', 'Kind', 'Member', 'Topic'], rows));
    return channels;
  }
}
