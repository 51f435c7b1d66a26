import {HermesError, loadDownloads, type ObtainOptions, type Profile} from 'hermes/kit';
import {errorCode, errorMessage} from 'hermes/shared';
import {CATALOGUE} from './catalogue.ts';
import {type Plan, planModel} from './plan.ts';

export type ArrivalOptions = Omit<ObtainOptions, 'profile' | 'purpose'>;

/** Reasons why one model cannot be had, which need not hold for the next. */
const REFUSALS = ['download_refused', 'unsupported_model', 'not_enough_memory', 'disk_full'];

const isHere = ({weights}: Plan) => weights.every((download) => download.isPresent());

/** The named model alone. Without a name: the best default that is on this machine, or else all of them, best first. */
export async function candidates(profile: Profile, name: string | undefined): Promise<[Plan, ...Plan[]]> {
  if (name !== undefined) return [await planModel(profile, name)];
  const defaults = CATALOGUE.filter(({isDefault}) => isDefault);
  const plans = await Promise.all(defaults.map((listed) => planModel(profile, listed.name)));
  const here = plans.find(isHere);
  return here ? [here] : (plans as [Plan, ...Plan[]]);
}

/** Fetches the first candidate that can be had, once the user agrees, and says what was refused on the way. */
export async function bringModel(profile: Profile, name: string | undefined, options: ArrivalOptions): Promise<Plan> {
  const {obtain} = await loadDownloads();
  const report = options.report ?? ((text) => options.session?.notice('info', 'download', text));
  const plans = await candidates(profile, name);
  const refused: string[] = [];
  for (const [index, plan] of plans.entries()) {
    try {
      await obtain([plan.runtime, ...plan.weights], {...options, profile, purpose: 'The embedded model'});
      return plan;
    } catch (error) {
      if (plans.length === 1 || !REFUSALS.includes(errorCode(error) ?? '')) throw error;
      refused.push(`${plan.name}: ${errorMessage(error)}`);
      const next = plans[index + 1];
      if (next) report(`${plan.name} cannot be had: ${errorMessage(error)} Taking ${next.name} instead.`);
    }
  }
  throw new HermesError('model_unavailable', `None of the embedded models can be had:\n  ${refused.join('\n  ')}`, {
    suggestion:
      'Name a GGUF file that you have with --model, set HF_ENDPOINT to another mirror, or run `hermes setup`.',
  });
}
