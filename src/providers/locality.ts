import type {Profile} from '../kit/profile.ts';
import {isLoopback} from '../kit/proxy.ts';
import type {ModelChoice} from '../protocol/model.ts';
import type {LocalModel} from '../protocol/sessions.ts';
import {type Endpoint, parseAddress} from './endpoint.ts';
import {ADDRESS_FIELDS, providerEntries, textField} from './entries.ts';
import {isOllamaCloudName, vendorNamed} from './vendors.ts';

/** A server on this machine that only passes requests on to a hosted service does not count. */
export function runsOnThisMachine({baseUrl, provider}: Endpoint, model: string): boolean {
  if (!isLoopback(baseUrl) || isOllamaCloudName(model)) return false;
  const vendor = vendorNamed(provider);
  if (!vendor || vendor.local) return true;
  const isVendorsOwn = vendor.models?.test(model) && !model.startsWith('gpt-oss');
  return Boolean(vendor.namesFormat) && !isVendorsOwn;
}

/** The way back to a session's model. `model set` keeps an earlier server, with its key, as a named endpoint. */
export function choiceOfLocal({provider, model, address}: LocalModel, profile: Profile): ModelChoice {
  if (!address) return {provider, model};
  const {origin} = new URL(address);
  const kept = providerEntries(profile).filter((entry) => {
    const written = textField(entry, ...ADDRESS_FIELDS);
    return written !== undefined && parseAddress(written, `The address of ${entry.path}`).origin === origin;
  });
  const entry = kept.find((candidate) => candidate.provider === provider) ?? kept[0];
  return {provider: entry?.provider ?? provider, model, baseUrl: address};
}
