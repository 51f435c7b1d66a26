import {closest, type ModelCatalog, type NamedModel, type PluginApi} from 'hermes/kit';
import {isObject} from 'hermes/shared';

/** A warning for a name that the provider's cached list lacks. Lists age and omit models, so it is never refused. */
export async function unlistedWarning(catalog: ModelCatalog, {provider, model}: NamedModel) {
  if (!provider) return undefined;
  const [group] = await catalog.list({provider, offline: true});
  const names = group?.models.map(({name}) => name) ?? [];
  if (group?.source !== 'cache' || names.includes(model)) return undefined;
  const near = closest(model, names);
  const advice = near ? `Did you mean ${near}?` : `See \`hermes model list ${provider} --refresh\`.`;
  return `The last list of models from ${provider} has no "${model}". ${advice}`;
}

type Mapping = Record<string, unknown>;

export const asMapping = (value: unknown): Mapping => (isObject(value) ? {...value} : {});

/** The model that `config.yaml` names, in any of its spellings. */
export function savedModel({profile}: PluginApi): string | undefined {
  const written = ['model.default', 'model.model', 'model'].map((key) => profile.read(key));
  return written.find((value) => typeof value === 'string');
}

/** The key of an entry whose name may hold dots. */
export const keyIn = (section: string, name: string) => `${section}.${name.replaceAll('.', '\\.')}`;
