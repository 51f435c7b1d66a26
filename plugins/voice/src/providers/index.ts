import type {PluginApi, VoiceDirection, VoiceProviders} from 'hermes/kit';

type Factories<D extends VoiceDirection> = Record<string, (api: PluginApi, root: string) => Promise<VoiceProviders[D]>>;

export const BUILT_IN: {[D in VoiceDirection]: Factories<D>} = {
  stt: {
    local: async (api, root) => (await import('./local.ts')).whisper(api, root),
    openai: async (api) => (await import('./openai.ts')).openaiRecognizer(api),
    groq: async (api) => (await import('./openai.ts')).vendorRecognizer(api, 'groq'),
    mistral: async (api) => (await import('./openai.ts')).vendorRecognizer(api, 'mistral'),
    elevenlabs: async (api) => (await import('./elevenlabs.ts')).elevenLabsRecognizer(api),
    doubao: async (api) => (await import('./doubao/index.ts')).doubaoRecognizer(api),
  },
  tts: {
    local: async (api, root) => (await import('./local.ts')).piper(api, root),
    system: async (api) => (await import('./system.ts')).systemVoice(api),
    openai: async (api) => (await import('./openai.ts')).openaiSynthesizer(api),
    elevenlabs: async (api) => (await import('./elevenlabs.ts')).elevenLabsSynthesizer(api),
    doubao: async (api) => (await import('./doubao/index.ts')).doubaoSynthesizer(api),
  },
};

export const ALIASES = new Map([
  ['whisper', 'local'],
  ['piper', 'local'],
  ['say', 'system'],
  ['espeak-ng', 'system'],
  ['volcengine', 'doubao'],
]);
