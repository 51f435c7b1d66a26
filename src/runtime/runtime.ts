import {prettifyError, safeParse} from 'zod/mini';
import type {FileProfile} from '../config/profile.ts';
import type {PluginApi} from '../kit/api.ts';
import {lazy} from '../kit/promises.ts';
import type {Setting} from '../kit/settings.ts';
import {errorMessage, UsageError} from '../protocol/errors.ts';
import type {RuntimeEvent} from '../protocol/events.ts';
import {withinStack} from '../protocol/json-limits.ts';
import {type Method, requestSchemas} from '../protocol/requests.ts';
import type {Runtime} from '../protocol/runtime.ts';
import {createPluginApi} from './plugin-api.ts';
import {CLOSE_EVENT} from './registry.ts';
import {type ServiceOptions, Services} from './services.ts';

export interface PluginSource {
  name: string;
  register(options: {api: PluginApi}): void | Promise<void>;
}

/** Puts the plugins, the store and the sessions of one profile behind the protocol. */
export class ProfileRuntime implements Runtime {
  readonly #services: Services;
  /** Loaded on first use, since many commands only need what plugins register. */
  readonly #core = lazy(async () => (await import('./methods.ts')).createCoreMethods(this.#services));

  private constructor(services: Services) {
    this.#services = services;
  }

  /** Plugins register one after another, so that their order is the same on every run. */
  static async start(options: ServiceOptions, plugins: readonly PluginSource[]): Promise<ProfileRuntime> {
    const services = new Services(options);
    const runtime = new ProfileRuntime(services);
    for (const {name, register} of plugins) {
      try {
        await register({api: runtime.apiFor(name)});
      } catch (error) {
        services.registry.removePlugin(name, errorMessage(error));
        services.warn('plugin_failed', `The plugin ${name} is not loaded: ${errorMessage(error)}`);
      }
    }
    const profile = services.profile as FileProfile;
    if (profile.overrides.size > 0) {
      const {checkOverrides} = await import('../config/assign.ts');
      const warnings = await checkOverrides(profile, runtime.settings(), {tools: () => services.toolNames()});
      for (const text of warnings) services.warn('setting_unused', text);
    }
    return runtime;
  }

  readonly request = (async (method: string, params: unknown): Promise<unknown> => {
    const added = this.#services.registry.find('method', method);
    if (added) return added(params);
    if (!Object.hasOwn(requestSchemas, method))
      throw new UsageError('unknown_method', `There is no method "${method}".`);
    const invalid = (reason: string) =>
      new UsageError('invalid_params', `Invalid parameters for ${method}:\n${reason}`);
    const parsed = withinStack(() => safeParse(requestSchemas[method as Method], params), invalid);
    if (!parsed.success) throw invalid(prettifyError(parsed.error));
    return (await this.#core()).handlers[method as Method](parsed.data as never);
  }) as Runtime['request'];

  subscribe(listener: (event: RuntimeEvent) => void): () => void {
    return this.#services.events.subscribe(listener);
  }

  apiFor(plugin: string): PluginApi {
    return createPluginApi(plugin, this.#services, this);
  }

  describePlugin(name: string) {
    return this.#services.registry.describe(name);
  }

  settings(): Setting[] {
    return this.#services.registry.settings();
  }

  async close(): Promise<void> {
    await (await this.#core.peek())?.closeSessions();
    await this.#services.lifecycle.notify(CLOSE_EVENT, {});
    await this.#services.closeStore();
  }
}
