import {defineSettings} from '../kit/settings.ts';

export const slashSettings = defineSettings({
  personality: {key: 'display.personality', type: 'string', description: 'The personality that a new chat has.'},
  personalities: {key: 'agent.personalities', type: 'data', description: 'Instructions by name, for /personality.'},
  quickCommands: {key: 'quick_commands', type: 'data', description: 'Your own slash commands, by name.'},
});
