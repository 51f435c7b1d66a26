import type {LookupAddress} from 'node:dns';
import {lookup} from 'node:dns/promises';
import {BlockList, isIP} from 'node:net';
import type {Profile} from '../profile.ts';
import {networkSettings} from './settings.ts';

export type Resolver = (host: string) => Promise<LookupAddress[]>;

/** This machine, private and shared networks, link-local, multicast and reserved addresses. */
const PRIVATE_V4 = [
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.168.0.0/16',
  '224.0.0.0/3',
];
const PRIVATE_V6 = ['::/96', '64:ff9b:1::/48', '2002::/16', 'fc00::/7', 'fe80::/9', 'ff00::/8'];

export function isPrivateAddress(address: string): boolean {
  const list = new BlockList();
  for (const [network = '', bits] of PRIVATE_V4.map((range) => range.split('/'))) {
    list.addSubnet(network, Number(bits), 'ipv4');
    // The same networks as NAT64 spells them. BlockList knows the ::ffff: form itself.
    list.addSubnet(`64:ff9b::${network}`, 96 + Number(bits), 'ipv6');
  }
  for (const [network = '', bits] of PRIVATE_V6.map((range) => range.split('/')))
    list.addSubnet(network, Number(bits), 'ipv6');
  return list.check(address, isIP(address) === 6 ? 'ipv6' : 'ipv4');
}

/** Where a URL leads, and whether that is somewhere private that the user has not allowed. */
export async function locate(
  url: URL,
  profile: Pick<Profile, 'get'>,
  resolve: Resolver = (host) => lookup(host, {all: true}),
) {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  // Browsers take every name below localhost for this machine, whatever the system's resolver says.
  const name = /\.localhost\.?$/.test(host) ? 'localhost' : host;
  const addresses = isIP(host) ? [{address: host, family: isIP(host)}] : await resolve(name);
  const isAllowed =
    profile.get(networkSettings.allowPrivate) ||
    profile.get(networkSettings.allowedHosts).some((name) => [host, url.host].includes(name.toLowerCase()));
  return {addresses, isForbidden: !isAllowed && addresses.some(({address}) => isPrivateAddress(address))};
}
