import {timeZoneOf} from 'hermes/shared';
import {GoalsCommand, NO_GOALS} from '../../command.ts';
import {goalDashboard} from '../../present.ts';

export default class GoalsDashboard extends GoalsCommand {
  static override summary = 'Show the progress, pace and risks of all active goals.';
  static override examples = ['<%= config.bin %> goals dashboard'];

  async run() {
    await this.parse(GoalsDashboard);
    const goals = await (await this.goals()).list();
    this.log(goals.length > 0 ? goalDashboard(goals, timeZoneOf(this.host.profile())) : NO_GOALS);
    return {goals, at_risk: goals.filter(({risks}) => risks.length > 0).map(({id}) => id)};
  }
}
