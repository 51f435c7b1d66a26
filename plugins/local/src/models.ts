import {
  type DoctorEvent,
  type Finding,
  type GenerateOptions,
  type LocalModelsService,
  loadDownloads,
  type Model,
  type ModelReply,
  type ModelRequest,
  type PluginApi,
} from 'hermes/kit';
import {bringModel, candidates} from './arrival.ts';
import {PROVIDER} from './catalogue.ts';
import {Daemon} from './daemon/client.ts';
import {daemonPlace} from './daemon/wire.ts';
import {planModel} from './plan.ts';
import {localSettings} from './settings.ts';
import {modelNames} from './shelf.ts';

const FREE = {input: 0, output: 0};

export async function openDaemon(api: PluginApi): Promise<Daemon> {
  const {profile} = api;
  const folder = profile.ephemeral ? profile.stateHome : (await loadDownloads()).downloadsFolder(profile);
  return new Daemon(daemonPlace(folder), api);
}

/** Without a name, this opens the best default model that is downloaded, or else the best that can be downloaded. */
export async function openModel(api: PluginApi, name: string | undefined): Promise<Model> {
  const {profile} = api;
  const [expected] = await candidates(profile, name);
  let contextWindow = expected.engine.contextSize;

  async function generate(request: ModelRequest, options: GenerateOptions): Promise<ModelReply> {
    const {signal, sessionId, purpose, onEvent} = options;
    const session = api.session(sessionId ?? '');
    const report = session ? undefined : (text: string) => onEvent({type: 'notice', code: 'download', text});
    const plan = await bringModel(profile, name, {session, signal, report});
    const temperature = profile.get(localSettings.temperature);
    const keepAliveSeconds = profile.get(localSettings.keepAlive);
    const order = {type: 'generate', engine: plan.engine, request, purpose, temperature, keepAliveSeconds} as const;
    const {reply, contextSize} = await (await openDaemon(api)).generate(order, options);
    contextWindow = contextSize;
    return {...reply, message: {...reply.message, origin: {provider: PROVIDER, model: plan.name}}};
  }

  return {
    provider: PROVIDER,
    name: expected.name,
    price: FREE,
    isLocal: true,
    isSmall: expected.isSmall,
    get contextWindow() {
      return contextWindow;
    },
    generate,
  };
}

export async function listModels({profile}: PluginApi) {
  const contextWindow = profile.get(localSettings.contextLength);
  return (await modelNames(profile)).map((name) => ({name, contextWindow, price: FREE}));
}

export const localModelsService = ({profile}: PluginApi): LocalModelsService => ({
  prepare: async (name, options) => (await bringModel(profile, name, options)).name,
});

/** Adds a check to `hermes doctor` when the profile uses this provider. */
export async function diagnose({profile}: PluginApi, {model, add}: DoctorEvent): Promise<void> {
  if (model?.provider !== PROVIDER) return;
  const {runtime, weights} = await planModel(profile, model.name);
  const missing = [runtime, ...weights].filter((download) => !download.isPresent());
  const finding: Finding =
    missing.length === 0
      ? {status: 'ok', message: 'llama.cpp and the weights are on this machine.'}
      : {
          status: 'warning',
          message: `Not downloaded yet: ${missing.map(({label}) => label).join('; ')}.`,
          remedy: 'Run `hermes local pull`, or agree when the first prompt asks.',
        };
  add({name: 'embedded model', run: () => finding});
}
