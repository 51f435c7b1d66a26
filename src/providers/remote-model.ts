import type {Profile} from '../kit/profile.ts';
import {UsageError} from '../protocol/errors.ts';
import type {Model, ModelChoice} from '../protocol/model.ts';
import type {Target} from './adapter.ts';
import {localPrice} from './catalog/prices.ts';
import {type Endpoint, publicAddress} from './endpoint.ts';
import {EFFORTS, type Effort, modelSettings} from './settings.ts';
import {vendorAt} from './vendors.ts';

export function requireModelName(choice: ModelChoice, provider: string): string {
  if (choice.model) return choice.model;
  throw new UsageError('model_not_configured', `No model is chosen for the provider ${provider}.`, {
    suggestion: `Pass --model NAME, or run: hermes config set model.provider ${provider} && hermes config set model.default NAME`,
  });
}

function parseEffort(text: string | undefined): Effort | undefined {
  const name = text?.trim().toLowerCase();
  if (!name) return undefined;
  if (name === 'off' || name === 'false') return 'none';
  const effort = EFFORTS.find((known) => known === name);
  if (effort) return effort;
  throw new UsageError('invalid_effort', `"${text}" is not a reasoning effort.`, {
    suggestion: `Set --reasoning or ${modelSettings.reasoningEffort.key} to one of: ${EFFORTS.join(', ')}.`,
  });
}

/** The weakest effort on offer that is at least the one asked for, else the strongest. */
function nearestEffort(effort: Effort | undefined, offered: readonly Effort[] = EFFORTS): Effort | undefined {
  return effort && (offered.find((step) => EFFORTS.indexOf(step) >= EFFORTS.indexOf(effort)) ?? offered.at(-1));
}

export function targetOf(endpoint: Endpoint, choice: ModelChoice): Target {
  const model = requireModelName(choice, endpoint.provider);
  const dialect = {...endpoint.dialect, ...endpoint.dialect.exceptions?.find(({models}) => models.test(model))};
  const format = endpoint.responsesFor?.test(model) ? 'codex_responses' : endpoint.format;
  return {
    endpoint: {...endpoint, provider: choice.providerName ?? endpoint.provider, format, dialect},
    model,
    effort: nearestEffort(parseEffort(choice.reasoningEffort), dialect.efforts),
    fast: Boolean(choice.fast && dialect.fast),
  };
}

export function networkOptions(profile: Profile) {
  return {
    maxRetries: profile.get(modelSettings.maxRetries),
    connectSeconds: profile.get(modelSettings.connectTimeout),
    silenceSeconds: profile.get(modelSettings.silenceTimeout),
    env: (name: string) => profile.env(name),
  };
}

/** A model behind an HTTP endpoint. The code that talks to it loads with the first request. */
export function remoteModel(endpoint: Endpoint, choice: ModelChoice, profile: Profile): Model {
  const target = targetOf(endpoint, choice);
  const readsWrittenCalls = profile.get(modelSettings.writtenCalls) ?? !vendorAt(endpoint.baseUrl);
  const network = {...networkOptions(profile), readsWrittenCalls};
  let client: Promise<Model['generate']> | undefined;
  return {
    provider: target.endpoint.provider,
    name: target.model,
    address: publicAddress(endpoint),
    price: endpoint.dialect.reportsCost ? 'reported' : localPrice(endpoint.isLocal, target.model),
    contextWindow: endpoint.contextWindow,
    async generate(request, options) {
      client ??= import('./client.ts').then(({createClient}) => createClient(target, network));
      return (await client)(request, options);
    },
  };
}
