import type {Profile} from '../kit/profile.ts';
import type {ProviderDefinition} from '../kit/providers.ts';
import {UsageError} from '../protocol/errors.ts';
import {configuredProvider} from './configured.ts';
import {vendorNamed} from './vendors.ts';

interface Pick {
  provider: string;
  reason: string;
}

/** The provider that `auto` stands for, and why. */
export function pickProvider(
  model: string | undefined,
  profile: Profile,
  providers: readonly ProviderDefinition[],
): Pick {
  const configured = configuredProvider(profile);
  if (configured && profile.read('model.base_url')) return {provider: configured, reason: 'model.base_url is set'};

  const candidates = [{name: 'custom', keyVariables: ['OPENAI_BASE_URL']}, ...providers].flatMap(
    ({name, keyVariables}) => {
      const variable = keyVariables?.find((candidate) => profile.env(candidate));
      return variable ? [{provider: name, variable}] : [];
    },
  );
  // A key that came with a cloned repository must not draw prompts away from the user's own account.
  const own = candidates.filter(({variable}) => profile.lookUpEnv(variable)?.source !== 'project .env');
  const eligible = own.length > 0 ? own : candidates;
  const picked =
    eligible.find(({provider}) => vendorNamed(provider)?.models?.test(model?.toLowerCase() ?? '')) ?? eligible[0];
  if (picked) return {provider: picked.provider, reason: `${picked.variable} is set`};

  const problem = model ? `No provider is configured for the model ${model}.` : 'No model is configured.';
  const hasEmbedded = providers.some(({name}) => name === 'local');
  throw new UsageError('model_not_configured', problem, {
    suggestion: [
      ...(hasEmbedded
        ? ['To use a small model on this machine, with no account, run:', '  hermes --provider local']
        : []),
      'To choose a model step by step, run:',
      '  hermes setup',
      'For a hosted model (OpenRouter here; also openai, anthropic, gemini and others), run:',
      '  hermes config set model.provider openrouter',
      '  hermes config set OPENROUTER_API_KEY YOUR_KEY',
      '  hermes config set model.default MODEL',
      'For a server of your own, run:',
      '  hermes config set model.base_url http://127.0.0.1:8080/v1',
      '  hermes config set model.default MODEL',
    ].join('\n'),
  });
}
