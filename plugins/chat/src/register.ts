import type {Config} from '@oclif/core';
import type {PluginApi} from 'hermes/kit';
import {chatSettings} from './settings.ts';
import {skinSettings} from './skins/settings.ts';
import {registerCommands} from './slash/catalog.ts';
import type {ChatState} from './state.ts';

const PLANNING = 'Plan mode: nothing can be changed now. Read what you need, then answer with a plan.';
const UNANSWERED = 'The user gave no answer. Decide yourself, and say what you assumed.';

export default function register({api, config}: {api: PluginApi; config: Config}): void {
  const state: ChatState = {background: new Map(), earlierModes: new Map()};
  api.registerSettings(chatSettings);
  api.registerSettings(skinSettings);
  api.registerService('chat', () => state);
  registerCommands({api, config, state});

  api.on('pre_llm_call', ({session}) =>
    session.permissions === 'read-only' && state.earlierModes.has(session.session_id) ? {context: PLANNING} : undefined,
  );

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
