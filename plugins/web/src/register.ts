import type {RegisterHook} from 'hermes/kit';
import type {ExtractArgs} from './extract.ts';
import {webSettings} from './settings.ts';

const register: RegisterHook = ({api}) => {
  api.registerSettings(webSettings);
  api.registerTool({
    name: 'web_search',
    description: 'Search the web.',
    parameters: {type: 'object', properties: {query: {type: 'string'}, limit: {type: 'integer'}}, required: ['query']},
    readOnly: true,
    // A query or an address is an easy way for text from the web to carry a key out.
    refusesSecrets: true,
    run: async (args, context) => (await import('./search.ts')).search(args, context),
  });
  api.registerTool({
    name: 'web_extract',
    description: 'Read web pages as text.',
    parameters: {
      type: 'object',
      properties: {urls: {type: 'array', items: {type: 'string'}, minItems: 1, maxItems: 5}, offset: {type: 'integer'}},
      required: ['urls'],
    },
    readOnly: true,
    refusesSecrets: true,
    summarize: ({urls}: ExtractArgs) => urls.join(' '),
    run: async (args: ExtractArgs, context) => (await import('./extract.ts')).extract(args, context),
  });
};

export default register;
