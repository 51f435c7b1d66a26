import {defineSettings} from 'hermes/shared';

export const localSettings = defineSettings({
  contextLength: {
    key: 'local.context_length',
    type: 'integer',
    min: 256,
    default: 8192,
    description: "The embedded model's window, in tokens. A larger one takes more memory.",
  },
  gpu: {
    key: 'local.gpu',
    type: 'string',
    choices: ['auto', 'cpu', 'vulkan', 'cuda'],
    default: 'auto',
    description: 'What runs the embedded model; auto is Metal on Apple silicon and the CPU elsewhere.',
  },
  threads: {key: 'local.threads', type: 'integer', min: 1, description: 'CPU threads; one for each core by default.'},
  temperature: {
    key: 'local.temperature',
    type: 'number',
    min: 0,
    description: 'How freely the embedded model picks its words. Unset: 0 for a small model, else 0.7.',
  },
  keepAlive: {
    key: 'local.keep_alive',
    type: 'number',
    min: 0,
    default: 300,
    description: 'Seconds that the embedded model stays in memory after its last reply.',
  },
});
