import type {Config} from '@oclif/core';
import type {PluginApi} from 'hermes/kit';
import {chatSettings} from './settings.ts';
import {skinSettings} from './skins/settings.ts';
import {registerCommands} from './slash/catalog.ts';

const UNANSWERED = 'The user gave no answer. Decide yourself, and say what you assumed.';

export default function register({api, config}: {api: PluginApi; config: Config}): void {
  api.registerSettings(chatSettings);
  api.registerSettings(skinSettings);
  registerCommands(api, config);

  api.registerTool({
    name: 'clarify',
    toolset: 'clarify',
    description: 'Ask the user a question when you cannot go on without the answer.',
    parameters: {
      type: 'object',
      properties: {question: {type: 'string'}, choices: {type: 'array', items: {type: 'string'}}},
      required: ['question'],
    },
    readOnly: true,
    available: ({interactive}) => interactive,
    summarize: ({question}) => question,
    async run({question, choices}: {question: string; choices?: string[]}, {session}) {
      const timeout_seconds = session.setting(chatSettings.clarifyTimeout);
      return (await session.ask({kind: 'clarify', question, choices, timeout_seconds})) || UNANSWERED;
    },
  });
}
