import {Flags} from '@oclif/core';
import {timeZoneOf} from 'hermes/shared';
import {GoalsCommand, NO_GOALS} from '../../command.ts';
import {GOAL_STATUSES} from '../../database.ts';
import {goalTable} from '../../present.ts';

export default class GoalsList extends GoalsCommand {
  static override summary = 'List goals, the nearest deadline first.';
  static override examples = ['<%= config.bin %> goals list', '<%= config.bin %> goals list --all --json'];
  static override flags = {
    status: Flags.option({summary: 'Goals with this status instead of the active ones.', options: GOAL_STATUSES})(),
    all: Flags.boolean({summary: 'Completed and archived goals too.', exclusive: ['status']}),
  };

  async run() {
    const {flags} = await this.parse(GoalsList);
    const goals = await (await this.goals()).list(flags.all ? GOAL_STATUSES : [flags.status ?? 'active']);
    this.log(
      goals.length > 0
        ? await goalTable(goals, timeZoneOf(this.host.profile()))
        : flags.status
          ? `No ${flags.status} goals.`
          : NO_GOALS,
    );
    return {goals};
  }
}
