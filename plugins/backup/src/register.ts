import type {RegisterHook} from 'hermes/kit';

const register: RegisterHook = ({api, config}) => {
  api.registerSlashCommand({
    name: 'snapshot',
    aliases: ['snap'],
    description: "Save or restore Hermes's own settings and state",
    category: 'Session',
    argsHint: '[create [label] | restore N | prune N]',
    subcommands: ['list', 'create', 'restore', 'prune'],
    surfaces: ['cli'],
    run: async (args, context) => (await import('./snapshot-command.ts')).snapshotCommand(api, config, args, context),
  });
};

export default register;
