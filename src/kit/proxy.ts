import {BlockList, isIP} from 'node:net';
import {UsageError} from '../protocol/errors.ts';

type ReadVariable = (name: string) => string | undefined;

/** The proxy that the usual variables name for an address. This machine is always reached directly. */
export function proxyFor(url: URL, env: ReadVariable): URL | undefined {
  const variable = [`${url.protocol.slice(0, -1)}_proxy`, 'all_proxy']
    .flatMap((name) => [name, name.toUpperCase()])
    .find((name) => env(name));
  if (!variable || isLoopback(url) || isExempt(url, env('no_proxy') ?? env('NO_PROXY') ?? '')) return undefined;
  const value = env(variable)?.trim() ?? '';
  const address = value.includes('://') ? value : `http://${value}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new UsageError('invalid_proxy', `${variable} is not the address of an http:// or https:// proxy.`, {
    suggestion: `Correct ${variable}, or add ${url.hostname} to NO_PROXY.`,
  });
}

export function isLoopback({hostname}: URL): boolean {
  return /^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/.test(hostname);
}

function isExempt(url: URL, list: string): boolean {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  return list
    .toLowerCase()
    .split(/[\s,]+/)
    .some((rule) => {
      if (rule === '*' || rule === host) return true;
      if (rule.includes('/')) return isInSubnet(host, rule);
      const [, name, rulePort = port] = /^\*?\.?(.+?)(?::(\d+))?$/.exec(rule) ?? [];
      return name !== undefined && rulePort === port && `.${url.hostname}`.endsWith(`.${name}`);
    });
}

function isInSubnet(host: string, rule: string): boolean {
  const [network = '', bits] = rule.split('/');
  const version = isIP(host);
  if (!version || version !== isIP(network) || !/^\d+$/.test(bits ?? '')) return false;
  if (Number(bits) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const subnet = new BlockList();
  subnet.addSubnet(network, Number(bits), family);
  return subnet.check(host, family);
}
