import {Flags} from '@oclif/core';

export const checkpointFlags = {
  ephemeral: Flags.boolean({summary: 'Use the checkpoints of --ephemeral runs, which are kept outside the home.'}),
};
