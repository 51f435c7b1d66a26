import {defineSettings} from 'hermes/shared';

export const settings = defineSettings({
  chain: {key: 'fallback_providers', type: 'data', description: 'Models to use, in order, when the chosen one fails.'},
  single: {key: 'fallback_model', type: 'data', description: 'One such model; fallback_providers wins over it.'},
  cooldown: {
    key: 'fallback.cooldown',
    type: 'number',
    min: 0,
    default: 60,
    description: 'Seconds for which a failed model is passed over; doubles with each further failure.',
  },
  timeout: {
    key: 'fallback.timeout',
    type: 'number',
    min: 0.01,
    default: 120,
    description: 'Seconds of silence after which the next model is tried.',
  },
});

/** Calls with this purpose ask whether one model works, so no other may answer for it. */
export const TEST_PURPOSE = 'connection_test';
