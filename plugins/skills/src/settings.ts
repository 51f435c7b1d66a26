import {defineSettings} from 'hermes/shared';

export const settings = defineSettings({
  externalDirs: {
    key: 'skills.external_dirs',
    type: 'list',
    default: [],
    description: 'More folders that hold skills. A relative path starts at the home.',
  },
  disabled: {key: 'skills.disabled', type: 'list', default: [], description: 'Skills that the agent is not offered.'},
  preload: {
    key: 'skills.preload',
    type: 'list',
    default: [],
    perSession: true,
    description: 'Skills that are loaded with the first prompt.',
  },
  indexTokens: {
    key: 'skills.index_tokens',
    type: 'integer',
    default: 600,
    min: 100,
    description: 'The most that the list of skills may take of the prompt, at four bytes a token.',
  },
  templateVars: {
    key: 'skills.template_vars',
    type: 'boolean',
    default: true,
    description: 'Expand HERMES_SKILL_DIR and HERMES_SESSION_ID in a skill.',
  },
  hubUrl: {
    key: 'skills.hub_url',
    type: 'string',
    default: 'https://github.com',
    description: 'The git host that owner/repo/path is installed from.',
  },
});
