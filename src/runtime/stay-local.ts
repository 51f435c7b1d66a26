import {errorCode, isHermesError, UsageError} from '../protocol/errors.ts';
import type {Model} from '../protocol/model.ts';
import type {SessionOptions} from '../protocol/requests.ts';
import type {LocalModel} from '../protocol/sessions.ts';
import {choiceOfLocal} from '../providers/locality.ts';
import {isOllamaName} from '../providers/vendors.ts';
import type {Services} from './services.ts';
import {resolveSetup} from './session-setup.ts';

export function localModelOf({isLocal, provider, name, address}: Model): LocalModel | undefined {
  return isLocal ? {provider, model: name, address} : undefined;
}

/**
 * As `resolveSetup`, for a conversation that may be on this machine's model. That one follows the profile to
 * another such model, but moves to a hosted one only when the options name it.
 */
export async function resolveSetupStayingLocal(
  services: Services,
  options: SessionOptions,
  earlier: Parameters<typeof resolveSetup>[2],
  local: LocalModel | undefined,
): Promise<Awaited<ReturnType<typeof resolveSetup>> & {isHeldBack?: boolean}> {
  const namesOther = options.model && options.model !== local?.model && !isOllamaName(options.model);
  const isMoved = options.provider || namesOther;
  if (!local || isMoved) return resolveSetup(services, options, earlier);

  const followed = await resolveSetup(services, options, earlier).catch((error: unknown) => {
    // The profile's new model may lack a key, which is no obstacle here. A fault in the options comes up again below.
    if (!isHermesError(error)) throw error;
  });
  const model = followed?.setup.model;
  // A session of an earlier format has no address, and only the names show that nothing has changed.
  const isUnchanged = !local.address && model?.provider === local.provider && model.name === local.model;
  if (followed && (model?.isLocal || isUnchanged)) return followed;

  const choice = {...earlier.choice, ...choiceOfLocal(local, services.profile)};
  const rest = {...options, provider: undefined, model: options.model || undefined};
  const held = await resolveSetup(services, rest, {...earlier, choice, model: undefined}).catch((error: unknown) => {
    if (!['address_missing', 'unknown_provider'].includes(errorCode(error) ?? '')) throw error;
  });
  if (held?.setup.model.isLocal) return {...held, isHeldBack: true};
  throw new UsageError(
    'local_model_gone',
    `This session was on ${local.provider}/${local.model}, which is no longer set up on this machine, so nothing was sent.`,
    {suggestion: 'Name the model to go on with, by --provider and --model.'},
  );
}
