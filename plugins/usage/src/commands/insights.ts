import {Flags} from '@oclif/core';
import {HermesCommand} from 'hermes/kit';
import {formatInsights, gatherInsights, MOST_DAYS} from '../insights.ts';

export default class Insights extends HermesCommand {
  static override summary = 'Chart the use of models and tools.';
  static override examples = ['<%= config.bin %> insights', '<%= config.bin %> insights --days 7 --source cli'];
  static override flags = {
    days: Flags.integer({summary: 'How many days, today included.', default: 30, min: 1, max: MOST_DAYS}),
    source: Flags.string({summary: 'Only sessions from this source.', helpValue: 'NAME'}),
  };

  async run() {
    const {flags} = await this.parse(Insights);
    const insights = gatherInsights(this.host.profile(), flags.days, flags.source, new Date());
    this.log(await formatInsights(insights));
    return insights;
  }
}
