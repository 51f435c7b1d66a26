import {defineSettings} from 'hermes/shared';

export const webSettings = defineSettings({
  backend: {
    key: 'web.search_backend',
    aliases: ['web.backend'],
    type: 'string',
    choices: ['auto', 'searxng', 'brave', 'brave-free', 'tavily', 'duckduckgo', 'ddgs'],
    default: 'auto',
    description: 'searxng, brave, tavily or duckduckgo; auto takes the first that is set up.',
  },
  searchUrl: {key: 'web.search_url', type: 'string', description: "An address to use instead of that back end's own."},
  timeout: {
    key: 'web.timeout',
    type: 'number',
    min: 0.001,
    default: 30,
    description: 'Seconds for one page or search.',
  },
  maxBytes: {
    key: 'web.max_bytes',
    type: 'integer',
    min: 1000,
    default: 3_000_000,
    description: 'The most that is read of one page.',
  },
});
