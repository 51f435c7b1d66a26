import type {Profile} from '../kit/profile.ts';
import type {ProviderDefinition} from '../kit/providers.ts';
import {UsageError} from '../protocol/errors.ts';
import type {ModelAccess} from '../protocol/model.ts';
import {configuredAddress, configuredLimits, configuredProvider} from './configured.ts';
import {
  addressFromEnvironment,
  describeAddress,
  type Endpoint,
  givenKey,
  keyFrom,
  keyFromEnvironment,
  parseAddress,
  parseFormat,
} from './endpoint.ts';
import {endpointProvider} from './endpoint-provider.ts';
import {modelSettings} from './settings.ts';
import {VENDORS, type Vendor, vendorAt, vendorNamed} from './vendors.ts';

const KEY_SETTING = modelSettings.apiKey.key;

export function builtInProviders(): ProviderDefinition[] {
  const vendors = VENDORS.map((vendor) => ({
    ...define(vendor.name, (profile, access) => vendorEndpoint(vendor, profile, access)),
    label: vendor.label,
    aliases: vendor.aliases ?? [],
    keyVariables: vendor.keyVariables,
    baseUrl: vendor.baseUrl,
    recommended: vendor.recommended ?? [],
    hasFastMode: vendor.dialect?.fast !== undefined,
    ...(vendor.dialect?.reportsCost && {
      accountLimits: async (profile: Profile, signal: AbortSignal) =>
        (await import('./queries.ts')).accountLimits(vendorEndpoint(vendor, profile, {}), profile, signal),
    }),
  }));
  return [...vendors, {...define('custom', customEndpoint), label: 'Your own server'}];
}

function define(name: string, locate: (profile: Profile, access: ModelAccess) => Endpoint): ProviderDefinition {
  return endpointProvider(name, locate, (model, profile, {baseUrl}) =>
    baseUrl ? {} : configuredLimits([name], model, profile),
  );
}

/** The `model` section, which is empty for every provider but its own, and for every other origin. */
function sectionFor(provider: string, profile: Profile, given: URL | undefined) {
  if (configuredProvider(profile) !== provider) return undefined;
  const address = configuredAddress(profile);
  if (given && given.origin !== address?.origin) return undefined;
  return {
    address,
    format: parseFormat(profile.get(modelSettings.apiMode), modelSettings.apiMode.key),
    key: () => keyFrom(profile.get(modelSettings.apiKey), KEY_SETTING),
  };
}

function parseAccess(access: ModelAccess, profile: Profile) {
  return {
    address: access.baseUrl ? parseAddress(access.baseUrl, 'base_url') : undefined,
    format: parseFormat(access.apiMode, 'api_mode'),
    key: givenKey(access, profile),
  };
}

function vendorEndpoint(vendor: Vendor, profile: Profile, access: ModelAccess): Endpoint {
  const given = parseAccess(access, profile);
  const section = sectionFor(vendor.name, profile, given.address);
  const home = given.address ? undefined : addressFromEnvironment(vendor, profile);
  const written = given.address ?? section?.address;
  const url = home ?? written ?? new URL(vendor.baseUrl);
  const isOverridden = section?.address && section.address.origin !== url.origin;
  const key = given.key ?? keyFromEnvironment(vendor, url, profile) ?? (isOverridden ? undefined : section?.key());
  const isHosted = vendorAt(url) === vendor;
  const keySetting =
    ((home || isHosted || !written) && vendor.keyVariables[0]) || (given.address ? undefined : KEY_SETTING);
  const standsForFormat = vendor.namesFormat && !isHosted;
  if (!key && !vendor.local && !standsForFormat && (isHosted || home)) {
    throw new UsageError('key_missing', `The provider ${vendor.name} needs a key, and ${keySetting} is not set.`, {
      suggestion: `Run: hermes config set ${keySetting} YOUR_KEY`,
    });
  }
  return {provider: vendor.name, ...describeAddress(url, vendor, given.format ?? section?.format), key, keySetting};
}

function customEndpoint(profile: Profile, access: ModelAccess): Endpoint {
  const given = parseAccess(access, profile);
  const section = sectionFor('custom', profile, given.address);
  const openai = vendorNamed('openai') as Vendor;
  const url = given.address ?? section?.address ?? addressFromEnvironment(openai, profile);
  if (!url) {
    throw new UsageError('address_missing', 'The provider custom needs the address of a server.', {
      suggestion:
        'Run: hermes config set model.provider custom && hermes config set model.base_url http://127.0.0.1:8080/v1',
    });
  }
  const key = given.key ?? section?.key() ?? keyFromEnvironment(vendorAt(url) ?? openai, url, profile);
  const keySetting = section ? KEY_SETTING : given.address ? undefined : 'OPENAI_API_KEY';
  return {provider: 'custom', ...describeAddress(url, undefined, given.format ?? section?.format), key, keySetting};
}
