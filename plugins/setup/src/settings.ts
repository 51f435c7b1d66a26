import {defineSettings} from 'hermes/shared';

export const setupSettings = defineSettings({
  servers: {
    key: 'setup.servers',
    type: 'list',
    default: ['ollama', 'lmstudio', 'llamacpp'],
    env: 'HERMES_SETUP_SERVERS',
    description: 'The model servers that setup looks for, each as PROVIDER or PROVIDER=ADDRESS; or none.',
  },
});
