import type {RegisterHook} from 'hermes/kit';
import {CATALOGUE, PROVIDER} from './catalogue.ts';
import {localSettings} from './settings.ts';

const models = () => import('./models.ts');

const register: RegisterHook = ({api}) => {
  api.registerSettings(localSettings);
  api.registerProvider({
    name: PROVIDER,
    label: 'Embedded model',
    recommended: CATALOGUE.map(({name}) => name),
    listModels: async () => (await models()).listModels(api),
    open: async ({model}) => (await models()).openModel(api, model),
  });
  api.registerService('local-models', async () => (await models()).localModelsService(api));
  api.on('doctor', async (payload) => (await models()).diagnose(api, payload));
};

export default register;
