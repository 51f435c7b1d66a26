import {isDeepStrictEqual} from 'node:util';
import {timeZoneOf} from '../kit/dates.ts';
import type {Profile} from '../kit/profile.ts';
import {smallModelSettings} from '../kit/providers.ts';
import {errorCode, UsageError} from '../protocol/errors.ts';
import type {Model, ModelChoice} from '../protocol/model.ts';
import type {Target} from './adapter.ts';
import {localPrice} from './catalog/prices.ts';
import {isConfiguredModel} from './configured.ts';
import {type Endpoint, publicAddress} from './endpoint.ts';
import {runsOnThisMachine} from './locality.ts';
import {EFFORTS, type Effort, modelSettings} from './settings.ts';
import {vendorAt} from './vendors.ts';
import type {WrittenCalls} from './written-call.ts';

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
    zone: timeZoneOf(profile),
    env: (name: string) => profile.env(name),
  };
}

/** Models that write a call into their text, in a form that the servers which people run do not look for. */
const WRITES_CALLS = /smollm|qwen-?2[._]5-coder/i;

function writtenCallsOf(
  {provider, baseUrl}: Endpoint,
  model: string,
  isSmall: boolean,
  profile: Profile,
): WrittenCalls {
  const set = profile.get(modelSettings.writtenCalls);
  if (set === false) return 'text';
  if (set && isConfiguredModel([provider, provider.replace(/^custom:/, '')], model, profile)) return 'run';
  if (vendorAt(baseUrl)) return 'text';
  return isSmall || WRITES_CALLS.test(model) ? 'expected' : 'unexpected';
}

const credentialsOf = ({key, extraHeaders}: Endpoint) => ({key, extraHeaders});

/** What the profile now holds for the address in use. A key for any other address is never sent to it. */
function currentCredentials(inUse: Endpoint, locate: () => Endpoint) {
  try {
    const current = locate();
    return credentialsOf(current.baseUrl.origin === inUse.baseUrl.origin ? current : inUse);
  } catch (error) {
    // A key that was removed or spoiled ends its use. Any other change to the provider is for new sessions.
    if (inUse.key && ['key_missing', 'invalid_key'].includes(errorCode(error) ?? '')) throw error;
    return credentialsOf(inUse);
  }
}

/** A model behind an HTTP endpoint. The code that talks to it loads with the first request. */
export function remoteModel(locate: () => Endpoint, choice: ModelChoice, profile: Profile): Model {
  const endpoint = locate();
  const isSmall = profile.get(smallModelSettings.isSmall) === true && !vendorAt(endpoint.baseUrl);
  let target = targetOf(endpoint, isSmall ? {...choice, reasoningEffort: choice.reasoningEffort || 'none'} : choice);
  const network = {...networkOptions(profile), writtenCalls: writtenCallsOf(endpoint, target.model, isSmall, profile)};
  let client: Promise<Model['generate']> | undefined;
  return {
    provider: target.endpoint.provider,
    name: target.model,
    address: publicAddress(endpoint),
    isSmall,
    isLocal: runsOnThisMachine(endpoint, target.model),
    price: endpoint.dialect.reportsCost ? 'reported' : localPrice(endpoint.isLocal, target.model),
    contextWindow: endpoint.contextWindow,
    async generate(request, options) {
      const credentials = currentCredentials(target.endpoint, locate);
      if (!isDeepStrictEqual(credentials, credentialsOf(target.endpoint))) {
        target = {...target, endpoint: {...target.endpoint, ...credentials}};
        client = undefined;
      }
      client ??= import('./client.ts').then(({createClient}) => createClient(target, network));
      return (await client)(request, options);
    },
  };
}
