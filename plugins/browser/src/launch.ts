import {resolve} from 'node:path';
import {type Finding, findProgram, HermesError, loadDownloads, type PluginApi, type PluginSession} from 'hermes/kit';
import {describeError, errorMessage, expandHome} from 'hermes/shared';
import type {Browser} from 'playwright-core';
import {browserSettings} from './settings.ts';

/** The version whose types the code is checked against; a test keeps the two equal. */
export const PLAYWRIGHT = {packages: {'playwright-core': '1.66.1'}, bytes: 14_000_000};

const NAMES = [
  'google-chrome',
  'google-chrome-stable',
  'chromium',
  'chromium-browser',
  'microsoft-edge',
  'brave-browser',
];
const MAC_APPS = ['Google Chrome', 'Chromium', 'Microsoft Edge', 'Brave Browser'].map(
  (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
);

const PRIVATE_ARGUMENTS = [
  // WebRTC's UDP would pass by the checking proxy. The headless shell knows the first name, and Chrome the second.
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  // The browser would otherwise describe each form that it sees to its maker.
  '--autofill-server-url=https://autofill.invalid/',
];

const userArguments = ({profile}: PluginApi) => [profile.get(browserSettings.args) ?? []].flat().map(String);

/** Whether the user sends the browser's traffic a way that the checking proxy cannot follow, and must not replace. */
export function hasOwnRouting(api: PluginApi): boolean {
  const variables = ['http_proxy', 'https_proxy', 'all_proxy'].flatMap((name) => [name, name.toUpperCase()]);
  return (
    userArguments(api).some((argument) =>
      /^--(proxy-(server|pac-url|auto-detect)|host-(resolver-)?rules)/.test(argument),
    ) || variables.some((name) => /^socks/i.test(api.profile.env(name) ?? ''))
  );
}

function findBrowser({profile}: PluginApi): string {
  const configured = profile.get(browserSettings.executable);
  const candidates = configured ? [resolve(expandHome(configured))] : [...NAMES, ...MAC_APPS];
  const found = candidates.map((name) => findProgram(name, profile.env('PATH'))).find(Boolean);
  if (found) return found;
  throw new HermesError(
    'browser_unavailable',
    configured ? `There is no browser at ${configured} that can be run.` : 'Chrome or Chromium is not installed.',
    {
      suggestion: `Install one, or set ${browserSettings.executable.key}.`,
    },
  );
}

/** Playwright's messages go on with a log of its attempts. */
export const reasonOf = (error: unknown) =>
  errorMessage(error)
    .split(/\n\s*(?:Call log|Browser logs)/)[0]
    ?.replace(/^[\w.]+: /, '')
    .trim() ?? '';

/** The browser that listens at `cdpUrl`, or else a new one with an empty profile. */
export async function openBrowser(
  api: PluginApi,
  cdpUrl: string | undefined,
  session: PluginSession,
  signal: AbortSignal,
): Promise<Browser> {
  const {profile} = api;
  const executablePath = cdpUrl ? '' : findBrowser(api);
  const {npmPackages, obtain} = await loadDownloads();
  const library = npmPackages(profile, PLAYWRIGHT);
  await obtain([library], {profile, purpose: 'The browser', session, signal});
  const {chromium} = (await library.import<{default: typeof import('playwright-core')}>('playwright-core')).default;
  try {
    if (cdpUrl) {
      // Playwright's defaults would take the user's downloads, and dismiss any dialog that nobody listens for.
      const browser = await chromium.connectOverCDP(cdpUrl, {noDefaults: true});
      for (const context of browser.contexts()) context.on('dialog', () => {});
      return browser;
    }
    return await chromium.launch({
      executablePath,
      headless: !profile.get(browserSettings.headed),
      args: [...PRIVATE_ARGUMENTS, ...userArguments(api)],
      env: api.childEnv(),
      // Chromium refuses to use its sandbox as root.
      chromiumSandbox: process.getuid?.() !== 0,
      // Hermes ends in its own good order, and the browser leaves when its pipe closes.
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
  } catch (error) {
    throw new HermesError(
      'browser_unavailable',
      `Cannot ${cdpUrl ? `connect to ${cdpUrl}` : `start ${executablePath}`}: ${reasonOf(error)}`,
      {
        suggestion: cdpUrl
          ? 'Start Chrome with --remote-debugging-port=9222 and a --user-data-dir.'
          : 'Where the system forbids its sandbox, add --no-sandbox to browser.args.',
      },
    );
  }
}

/** For `hermes doctor`. Only a path that the user set makes a missing browser a failure. */
export function diagnose(api: PluginApi): Finding {
  try {
    return {status: 'ok', message: findBrowser(api)};
  } catch (error) {
    const {message, suggestion} = describeError(error);
    return {
      status: api.profile.get(browserSettings.executable) ? 'failed' : 'warning',
      message,
      remedy: suggestion ?? undefined,
    };
  }
}
