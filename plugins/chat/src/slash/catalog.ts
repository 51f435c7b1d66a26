import type {Config} from '@oclif/core';
import type {PluginApi, SlashCommand, SlashCommandInfo, SlashContext} from 'hermes/kit';
import {PERMISSION_MODES} from 'hermes/shared';
import {chatSettings, TOOL_PROGRESS} from '../settings.ts';
import type {ChatState} from '../state.ts';

export interface Plugin {
  api: PluginApi;
  config: Config;
  state: ChatState;
}

export type Handler = (args: string, context: Plugin & SlashContext) => ReturnType<SlashCommand['run']>;

type Declaration = Omit<SlashCommandInfo, 'name' | 'category'>;

const CLI = {surfaces: ['cli']} as const;
const oneOf = (subcommands: readonly string[]) => ({argsHint: `[${subcommands.join('|')}]`, subcommands});

/** By category and name. One without a handler in `handlers.ts` is an action of the terminal. */
const COMMANDS: Record<string, Record<string, Declaration>> = {
  Session: {
    new: {description: 'Start a new session', aliases: ['reset'], argsHint: '[title]'},
    clear: {description: 'Start a new session on an empty screen', ...CLI},
    history: {description: 'Show the conversation so far'},
    save: {description: 'Write the conversation to a Markdown or JSON file', argsHint: '[file]', ...CLI},
    retry: {description: 'Ask the last prompt again'},
    undo: {description: 'Take back the last prompt and its answer'},
    title: {description: "Show or set the session's title", argsHint: '[title]'},
    branch: {description: 'Go on in a copy of this session', aliases: ['fork'], argsHint: '[title]'},
    resume: {description: 'Go back to an earlier session', argsHint: '[id or title]'},
    stop: {description: 'Stop the agent and its background tasks'},
    background: {description: 'Work on a prompt in a separate session', aliases: ['bg'], argsHint: '<prompt>'},
    queue: {description: 'Send a prompt when the agent is done', aliases: ['q'], argsHint: '<prompt>', ...CLI},
    steer: {description: 'Tell the working agent something without stopping it', argsHint: '<text>'},
    status: {description: "Show the session's model, folder and totals"},
  },
  Configuration: {
    personality: {description: 'Change how the agent talks in this session', argsHint: '[name|none]'},
    skin: {description: 'Change the look of the chat, and save the choice', argsHint: '[name]', ...CLI},
    yolo: {description: 'Run everything without asking, or stop doing so', ...CLI},
    permissions: {description: 'Choose what runs without asking', ...oneOf(PERMISSION_MODES), ...CLI},
    plan: {description: 'Enter or leave read-only mode', argsHint: '[prompt]'},
    verbose: {description: 'Show more or less of each tool call', ...oneOf(TOOL_PROGRESS), ...CLI},
    statusbar: {description: 'Hide or show the status bar', aliases: ['sb'], ...CLI},
    config: {description: 'Show the main settings, or one by its key', argsHint: '[key]', ...CLI},
    secret: {description: 'Type a key, hidden, and save it in .env', argsHint: '<NAME>', ...CLI},
    profile: {description: 'Show the profile and its folder'},
  },
  'Tools & Skills': {
    tools: {
      description: 'List the tools, or switch a toolset for this session',
      argsHint: '[enable|disable TOOLSET]',
      subcommands: ['enable', 'disable'],
    },
    reload: {description: 'Read the config, .env and context files again'},
    plugins: {description: 'List the loaded plugins'},
  },
  Info: {
    help: {description: 'List the commands and keys', argsHint: '[word]'},
    context: {description: 'Show what fills the context window'},
    copy: {description: 'Copy the last answer, or its last code block', ...oneOf(['code']), ...CLI},
    paste: {description: 'Attach the image on the clipboard', ...CLI},
    image: {description: 'Attach an image to the next message', argsHint: '<file>', ...CLI},
    debug: {description: 'Show the facts that a bug report needs', ...CLI},
  },
  Exit: {
    quit: {description: 'Leave the chat', aliases: ['exit'], ...CLI},
  },
};

export function registerCommands(plugin: Plugin): void {
  const {api} = plugin;
  for (const [category, commands] of Object.entries(COMMANDS)) {
    for (const [name, declaration] of Object.entries(commands)) {
      api.registerSlashCommand({
        ...declaration,
        name,
        category,
        async run(args, context) {
          const handler = (await import('./handlers.ts')).handlers[name];
          return handler ? handler(args, {...plugin, ...context}) : {action: {name, args}};
        },
      });
    }
  }
  api.registerSlashSource({
    name: chatSettings.quickCommands.key,
    async commands() {
      const configured = api.profile.get(chatSettings.quickCommands);
      return configured ? (await import('./quick-commands.ts')).quickCommands(configured, api) : [];
    },
  });
}
