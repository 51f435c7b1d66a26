import {defineSettings} from 'hermes/shared';

export const goalSettings = defineSettings({
  maxTurns: {
    key: 'goals.max_turns',
    type: 'integer',
    min: 1,
    default: 20,
    description: 'How many answers /goal may take before it pauses.',
  },
  checkTimeout: {
    key: 'goals.check_timeout',
    type: 'integer',
    min: 1,
    default: 600,
    description: "Seconds that a goal's check or a --verify command may run.",
  },
  judgeModel: {
    key: 'auxiliary.goal_judge.model',
    type: 'string',
    description: "The model that decides whether a /goal is met. Without it, the session's.",
  },
  judgeProvider: {key: 'auxiliary.goal_judge.provider', type: 'string', description: "That model's provider."},
});
