import {HermesError, type PluginApi} from 'hermes/kit';
import {describeError} from 'hermes/shared';

type Models = Pick<PluginApi, 'profile' | 'openModel'>;

const UNAVAILABLE = 'model_unavailable';

/** The model that a new session would get. */
async function currentModel({profile, openModel}: Models) {
  profile.reload();
  return openModel({});
}

export const noModel = (error: unknown) => ({model: null, modelError: {...describeError(error), code: UNAVAILABLE}});

export const describeModel = (api: Models) =>
  currentModel(api).then(({provider, name}) => ({model: {provider, name}, modelError: null}), noModel);

export async function hasHostedModel(api: Models): Promise<boolean> {
  return !(await currentModel(api).catch((error) => blameModel(api, error))).isLocal;
}

/** Of the many ways in which a model fails to open, a client needs to know only that it did. Other errors pass. */
export async function blameModel(api: Models, error: unknown): Promise<never> {
  const failure = await currentModel(api).then(() => undefined, describeError);
  if (failure?.code !== describeError(error).code) throw error;
  throw new HermesError(UNAVAILABLE, failure.message, {suggestion: failure.suggestion ?? undefined});
}
