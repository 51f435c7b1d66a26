import {defineSettings} from 'hermes/shared';

export const hookSettings = defineSettings({
  hooks: {key: 'hooks', type: 'data', description: 'Programs to run on events. `hermes hooks` manages them.'},
  autoAccept: {
    key: 'hooks_auto_accept',
    type: 'boolean',
    default: false,
    env: 'HERMES_ACCEPT_HOOKS',
    perSession: true,
    description: 'Consent to new and changed hooks without asking.',
  },
});
