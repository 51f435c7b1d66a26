import {
  HermesError,
  loadDownloads,
  type ObtainOptions,
  type PluginApi,
  UsageError,
  type VoiceDirection,
  type VoiceProvider,
  type VoiceProviders,
} from 'hermes/kit';
import {describeError} from 'hermes/shared';
import {ALIASES, BUILT_IN} from './providers/index.ts';
import {voiceSettings} from './settings.ts';

export const PURPOSES = {stt: 'Speech to text', tts: 'Text to speech'};

/** Hermes Agent's default, which a home may name without its user having chosen it. Like `local`, it needs no key. */
const INHERITED_VOICE = 'edge';

export interface PrepareOptions extends Omit<ObtainOptions, 'profile' | 'purpose'> {
  /** In place of the configured one. */
  provider?: string | undefined;
}

export interface ProviderStatus {
  direction: VoiceDirection;
  name: string;
  selected: boolean;
  status: 'ready' | 'needs download' | 'unavailable';
  detail: string;
}

declare module 'hermes/kit' {
  interface PluginServices {
    voice: Voice;
  }
}

export async function voiceOf(api: PluginApi): Promise<Voice> {
  const voice = await api.service('voice');
  if (voice) return voice;
  throw new HermesError('plugin_failed', 'The voice plugin is not loaded.', {suggestion: 'See `hermes doctor`.'});
}

/** The service `voice`: the providers of one profile. */
export class Voice {
  readonly #api: PluginApi;
  readonly #root: string;
  readonly #opened = new Map<string, Promise<VoiceProvider | undefined>>();

  #hasExplainedVoice = false;

  constructor(api: PluginApi, root: string) {
    this.#api = api;
    this.#root = root;
    api.onClose(() => this.release());
  }

  /** The name of the given provider, or else of the configured one. */
  nameOf(direction: VoiceDirection, given?: string): string {
    if (this.#standsIn(direction, given)) return voiceSettings.tts.default;
    const name = (given ?? this.#api.profile.get(voiceSettings[direction])).trim().toLowerCase();
    return ALIASES.get(name) ?? name;
  }

  /** The language without its region, which recognisers do not take. */
  language(given?: string): string | undefined {
    const code = (given ?? this.#api.profile.get(voiceSettings.language))?.trim().toLowerCase().split(/[-_]/)[0];
    return code && code !== 'auto' ? code : undefined;
  }

  /** A provider that is ready for use, after the user has agreed to any download. */
  async prepare<D extends VoiceDirection>(direction: D, options: PrepareOptions = {}): Promise<VoiceProviders[D]> {
    if (this.#standsIn(direction, options.provider) && !this.#hasExplainedVoice) {
      this.#hasExplainedVoice = true;
      const text = `Hermes has no ${INHERITED_VOICE} voice, and uses the local one. \`hermes config set tts.provider NAME\` chooses one of: ${(await this.names('tts')).join(', ')}.`;
      if (options.report) options.report(text);
      else this.#api.warn(text);
    }
    const provider = await this.#provider(direction, this.nameOf(direction, options.provider));
    provider.describe();
    if (provider.downloads) {
      const {obtain} = await loadDownloads();
      await obtain(await provider.downloads(), {...options, profile: this.#api.profile, purpose: PURPOSES[direction]});
    }
    return provider;
  }

  /** Asks no server. */
  async status(direction: VoiceDirection, name = this.nameOf(direction)): Promise<ProviderStatus> {
    const row = {direction, name, selected: name === this.nameOf(direction)};
    try {
      const provider = await this.#provider(direction, name);
      const detail = provider.describe();
      const isHere = ((await provider.downloads?.()) ?? []).every((download) => download.isPresent());
      return {...row, status: isHere ? 'ready' : 'needs download', detail};
    } catch (error) {
      return {...row, status: 'unavailable', detail: describeError(error).message};
    }
  }

  async names(direction: VoiceDirection): Promise<string[]> {
    const names = new Set(Object.keys(BUILT_IN[direction]));
    await this.#api.emit('on_voice_providers', {direction, add: (name) => void names.add(name)});
    return [...names];
  }

  async release(): Promise<void> {
    for (const opening of this.#opened.values()) (await opening.catch(() => undefined))?.release?.();
  }

  #standsIn(direction: VoiceDirection, given: string | undefined): boolean {
    if (direction !== 'tts' || given !== undefined) return false;
    return this.#api.profile.get(voiceSettings.tts).trim().toLowerCase() === INHERITED_VOICE;
  }

  async #provider<D extends VoiceDirection>(direction: D, name: string): Promise<VoiceProviders[D]> {
    const key: `${VoiceDirection}:${string}` = `${direction}:${name}`;
    const create = Object.hasOwn(BUILT_IN[direction], name) ? BUILT_IN[direction][name] : undefined;
    if (!this.#opened.has(key)) this.#opened.set(key, create?.(this.#api, this.#root) ?? this.#api.service(key));
    const provider = await this.#opened.get(key)?.catch((error: unknown) => {
      this.#opened.delete(key);
      throw error;
    });
    if (provider) return provider as VoiceProviders[D];
    throw new UsageError('unknown_provider', `${PURPOSES[direction]} has no provider "${name}".`, {
      suggestion: `Set ${direction}.provider to one of: ${(await this.names(direction)).join(', ')}.`,
    });
  }
}
