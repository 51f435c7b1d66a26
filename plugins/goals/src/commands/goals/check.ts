import {Args} from '@oclif/core';
import type {Goal} from 'hermes/kit';
import {ExitCode} from 'hermes/shared';
import {GoalsCommand} from '../../command.ts';

export default class GoalsCheck extends GoalsCommand {
  static override summary = 'Measure progress by running check commands.';
  static override examples = ['<%= config.bin %> goals check', '<%= config.bin %> goals check g_1a2b --json'];
  static override args = {goal: Args.string({description: 'One goal, instead of all active ones that have a check.'})};

  async run() {
    const {args} = await this.parse(GoalsCheck);
    const store = await this.goals();
    const withChecks = async () => (await store.list()).filter((goal) => goal.check_command).map(({id}) => id);
    const goals: Goal[] = [];
    for (const reference of args.goal === undefined ? await withChecks() : [args.goal]) {
      const goal = await store.check(reference);
      goals.push(goal);
      if (goal.check_error === null) this.log(`${goal.id}  ${goal.checked_progress}%  ${goal.title}`);
      else {
        this.note(`The check of ${goal.id} failed. ${goal.check_error}`);
        process.exitCode = ExitCode.failed;
      }
    }
    if (goals.length === 0) this.log('No active goal has a check.');
    return {goals};
  }
}
