import {resolve} from 'node:path';
import {configForProfile, loadConfig} from '../cli/load-config.ts';
import {ProcessHost} from '../cli/process-host.ts';
import {locateProfile} from '../config/location.ts';
import type {FileProfile} from '../config/profile.ts';
import type {Client, ClientOptions} from '../kit/client.ts';
import {closest} from '../kit/closest.ts';
import {lazy} from '../kit/promises.ts';
import {UsageError} from '../protocol/errors.ts';
import {requestSchemas} from '../protocol/requests.ts';
import type {HermesOptions, Open} from './types.ts';

const CLIENT_OPTIONS = Object.keys({
  source: true,
  abilities: true,
  defaults: true,
  onEvent: true,
  onNotice: true,
  ask: true,
} satisfies Record<keyof ClientOptions, true>);
const HERMES_OPTIONS = ['home', 'profile', 'ephemeral', 'settings', 'env', 'cwd', 'providers', ...CLIENT_OPTIONS];
const SESSION_OPTIONS = [...Object.keys(requestSchemas['session.create'].shape), 'title', 'tools', 'resume'];

/** JavaScript has no compiler to find a misspelt `home` or `permissions`, and the default might allow more. */
function refuseUnknown(given: unknown, known: string[], of: string): void {
  if (typeof given !== 'object' || !given) throw new UsageError('invalid_params', `${of} takes an object of options.`);
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  if (unknown === undefined) return;
  const guess = closest(unknown, known);
  throw new UsageError('invalid_params', `${of} has no option "${unknown}".`, {
    suggestion: guess ? `Did you mean ${guess}?` : `Choose from: ${known.join(', ')}.`,
  });
}

function checkingOptions(client: Client): Client {
  const {session} = client;
  client.session = async (options = {}) => {
    refuseUnknown(options, SESSION_OPTIONS, 'session()');
    return session(options);
  };
  return client;
}

function environmentFor({home, env = process.env}: HermesOptions) {
  if (home === undefined) return env;
  if (typeof home === 'string' && home.trim()) return {...env, HERMES_HOME: home};
  throw new UsageError('invalid_params', 'The option home must be the path of a folder.');
}

export const open: Open = async (root, options) => {
  refuseUnknown(options, HERMES_OPTIONS, 'openHermes()');
  const {ephemeral, settings, cwd = '.', providers = [], source = 'library'} = options;
  const {onNotice = ({text, code}) => process.emitWarning(text, {type: 'HermesWarning', code})} = options;
  const host = new ProcessHost(environmentFor(options), [], {cwd: resolve(cwd), ephemeral, settings});
  try {
    host.config = await loadConfig(root, host);
    host.location = locateProfile({name: options.profile, env: host.env});
    const profile = host.profile() as FileProfile;
    const {config, warnings} = await configForProfile(host.config, host, profile);
    host.config = config;
    await host.markInUse(host.location);
    const api = await host.api();
    for (const provider of providers) api.registerProvider(provider);

    // This client stays to the end, so that it hears what goes wrong while the others close.
    api.connect({source, onNotice});
    for (const text of profile.warnings) onNotice({type: 'notice', level: 'warning', code: 'config', text});
    for (const text of warnings) onNotice({type: 'notice', level: 'warning', code: 'plugin_failed', text});

    const clients = new Set<Client>();
    let isClosed = false;
    const connect = (given: ClientOptions) => {
      refuseUnknown(given.defaults ?? {}, SESSION_OPTIONS, 'defaults');
      if (isClosed) throw new UsageError('client_closed', 'This Hermes is closed.');
      const client = checkingOptions(api.connect(given));
      const {close} = client;
      client.close = () => close().finally(() => clients.delete(client));
      clients.add(client);
      return client;
    };
    const main = connect({...options, source, onNotice: undefined});
    const close = lazy(async () => {
      isClosed = true;
      await Promise.all([...clients].map((client) => client.close()));
      await host.close();
    });
    return Object.create(main, Object.getOwnPropertyDescriptors({home: profile.home, connect, close}));
  } catch (error) {
    await host.close();
    throw error;
  }
};
