import {defineSettings} from '../kit/settings.ts';
import {PERMISSION_MODES} from '../protocol/permissions.ts';

export const agentSettings = defineSettings({
  maxTurns: {
    key: 'agent.max_turns',
    type: 'integer',
    min: 1,
    default: 500,
    env: 'HERMES_MAX_ITERATIONS',
    description: 'The most model calls for one prompt.',
  },
  permissions: {
    key: 'permissions',
    type: 'string',
    choices: PERMISSION_MODES,
    default: 'default',
    description: 'What may run without asking, unless --permissions says otherwise.',
  },
  toolsets: {
    key: 'toolsets',
    type: 'list',
    default: ['all'],
    description: 'The toolsets that the model is offered.',
  },
  cliToolsets: {
    key: 'platform_toolsets.cli',
    type: 'list',
    description: "Hermes Agent's key for the same; it wins over toolsets.",
  },
  disabledTools: {key: 'tools.disabled', type: 'list', default: [], description: 'Single tools to leave out.'},
  alwaysSentTools: {
    key: 'tools.always',
    type: 'list',
    default: [],
    description: 'Tools or toolsets to send in full with every request, instead of by name.',
  },
  outputLimit: {
    key: 'agent.tool_output_limit',
    type: 'integer',
    min: 1000,
    default: 40_000,
    description: 'The most characters of one tool result; less when the context window is small.',
  },
  disabledToolsets: {
    key: 'agent.disabled_toolsets',
    type: 'list',
    default: [],
    description: 'Toolsets to leave out unless --toolsets names them.',
  },
});

export const compressionSettings = defineSettings({
  enabled: {
    key: 'compression.enabled',
    type: 'boolean',
    default: true,
    description: 'Compress a conversation that outgrows the window.',
  },
  threshold: {
    key: 'compression.threshold',
    type: 'number',
    min: 0.1,
    default: 0.5,
    description: 'The share of the window at which to compress; at least 0.75 below 512,000 tokens.',
  },
  model: {key: 'auxiliary.compression.model', type: 'string', description: 'The model that writes summaries.'},
  provider: {key: 'auxiliary.compression.provider', type: 'string', description: "That model's provider."},
  recentShare: {
    key: 'compression.target_ratio',
    type: 'number',
    min: 0,
    default: 0.2,
    description: 'The share of that which recent messages keep.',
  },
  recentCount: {
    key: 'compression.protect_last_n',
    type: 'integer',
    min: 1,
    default: 20,
    description: 'The most recent messages to keep as they are.',
  },
});
