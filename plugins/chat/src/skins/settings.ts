import {defineSettings} from 'hermes/shared';

export const skinSettings = defineSettings({
  skin: {
    key: 'display.skin',
    type: 'string',
    default: 'default',
    description: 'The look of the chat; `hermes skin list` shows the choices.',
  },
});
