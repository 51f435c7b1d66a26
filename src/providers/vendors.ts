import type {Dialect, WireFormat} from './dialect.ts';

export interface Vendor {
  name: string;
  label: string;
  recommended?: readonly string[];
  aliases?: readonly string[];
  baseUrl: string;
  baseUrlVariable: string;
  keyVariables: readonly string[];
  /** It runs on the user's machine, and needs no key. */
  local?: boolean;
  /** People also use its name for other servers of its format, which may need no key. */
  namesFormat?: boolean;
  format?: WireFormat;
  /** Models that take the Responses format at its own address. */
  responsesFor?: RegExp;
  dialect?: Dialect;
  /** Its models can still call tools while a response schema is enforced. */
  schemaWithTools?: boolean;
  /** Names of its models, which help `auto` to choose between keys. */
  models?: RegExp;
}

const variables = (prefix: string, ...otherKeys: string[]) => ({
  baseUrlVariable: `${prefix}_BASE_URL`,
  keyVariables: [`${prefix}_API_KEY`, ...otherKeys],
});

const PRIORITY = {service_tier: 'priority'} as const;
const ALWAYS_THINKING = ['low', 'high', 'max'] as const;

/** In the order in which `auto` considers them. */
export const VENDORS: readonly Vendor[] = [
  {
    name: 'openrouter',
    label: 'OpenRouter',
    recommended: ['anthropic/claude-sonnet-5.5', 'openai/gpt-6.1-sol', 'google/gemini-3.8-flash'],
    baseUrl: 'https://openrouter.ai/api/v1',
    ...variables('OPENROUTER'),
    models: /\//,
    dialect: {
      effort: 'reasoning',
      reasoningContent: 'refused',
      cacheOnRequest: /^~?anthropic\//,
      fast: PRIORITY,
      reportsCost: true,
    },
  },
  {
    name: 'anthropic',
    label: 'Anthropic',
    recommended: ['claude-sonnet-5-5', 'claude-opus-5-5', 'claude-haiku-5-5'],
    namesFormat: true,
    aliases: ['claude'],
    baseUrl: 'https://api.anthropic.com/v1',
    ...variables('ANTHROPIC', 'ANTHROPIC_TOKEN'),
    models: /^claude/,
    format: 'anthropic_messages',
    dialect: {fast: {speed: 'fast'}},
    schemaWithTools: true,
  },
  {
    name: 'openai',
    label: 'OpenAI',
    recommended: ['gpt-6.1-sol', 'gpt-6-luna'],
    namesFormat: true,
    aliases: ['openai-api'],
    baseUrl: 'https://api.openai.com/v1',
    ...variables('OPENAI'),
    models: /^(gpt-|o\d)/,
    schemaWithTools: true,
    responsesFor: /^(?!.*search-api)(gpt-([5-9]|\d\d)|o\d|codex|computer-use)/,
    dialect: {capField: 'max_completion_tokens', reasoningContent: 'refused', fast: PRIORITY},
  },
  {
    name: 'gemini',
    label: 'Google Gemini',
    recommended: ['gemini-3.8-flash', 'gemini-3.1-pro-preview'],
    aliases: ['google'],
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    ...variables('GEMINI', 'GOOGLE_API_KEY'),
    models: /^gem(ini|ma)/,
    dialect: {
      signedCalls: true,
      reasoningContent: 'refused',
      efforts: ['minimal', 'low', 'medium', 'high'],
      exceptions: [{models: /gemini-2\.5-flash/i, efforts: ['none', 'minimal', 'low', 'medium', 'high']}],
    },
  },
  {
    name: 'deepseek',
    label: 'DeepSeek',
    recommended: ['deepseek-v4-pro', 'deepseek-v4-flash'],
    baseUrl: 'https://api.deepseek.com/v1',
    ...variables('DEEPSEEK'),
    models: /^deepseek/,
    dialect: {effort: 'thinking_and_effort', reasoningContent: 'required'},
  },
  {
    name: 'xai',
    label: 'xAI',
    recommended: ['grok-4.7'],
    aliases: ['grok'],
    baseUrl: 'https://api.x.ai/v1',
    ...variables('XAI'),
    models: /^grok/,
  },
  {
    name: 'groq',
    label: 'Groq',
    recommended: ['openai/gpt-oss-120b'],
    baseUrl: 'https://api.groq.com/openai/v1',
    ...variables('GROQ'),
    dialect: {
      capField: 'max_completion_tokens',
      reasoningContent: 'refused',
      noStreamOptions: true,
      efforts: ['none', 'low', 'medium', 'high'],
      fast: {service_tier: 'auto'},
    },
  },
  {
    name: 'mistral',
    label: 'Mistral',
    recommended: ['mistral-medium-latest', 'mistral-small-latest'],
    baseUrl: 'https://api.mistral.ai/v1',
    ...variables('MISTRAL'),
    models: /^\w+[sx]tral/,
    dialect: {
      shortIds: true,
      alternatingRoles: true,
      noStreamOptions: true,
      reasoningContent: 'refused',
      efforts: ['none', 'minimal', 'low', 'medium', 'high', 'xhigh'],
    },
  },
  {
    name: 'zai',
    label: 'Z.ai',
    recommended: ['glm-5.3', 'glm-5.3-flash'],
    aliases: ['glm'],
    baseUrl: 'https://api.z.ai/api/paas/v4',
    ...variables('GLM', 'ZAI_API_KEY'),
    models: /^glm/,
    dialect: {
      effort: 'thinking',
      exceptions: [
        {models: /^glm-5\.2/i, effort: 'thinking_and_effort'},
        {models: /^glm-(5\.[3-9]|[6-9])/i, effort: 'thinking_and_effort', efforts: ALWAYS_THINKING},
      ],
    },
  },
  {
    name: 'kimi-coding',
    label: 'Moonshot Kimi',
    recommended: ['kimi-k3', 'kimi-k2.7-code'],
    aliases: ['kimi', 'moonshot'],
    baseUrl: 'https://api.moonshot.ai/v1',
    ...variables('KIMI'),
    models: /^(kimi|moonshot)/,
    dialect: {
      effort: 'thinking',
      reasoningContent: 'required',
      exceptions: [{models: /^kimi-k[3-9]/i, effort: 'reasoning_effort', efforts: ALWAYS_THINKING}],
    },
  },
  {
    name: 'minimax',
    label: 'MiniMax',
    recommended: ['MiniMax-M3'],
    baseUrl: 'https://api.minimax.io/v1',
    ...variables('MINIMAX'),
    models: /^minimax/,
  },
  {
    name: 'alibaba',
    label: 'Alibaba Model Studio',
    recommended: ['qwen-plus'],
    aliases: ['dashscope'],
    baseUrl: 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1',
    ...variables('DASHSCOPE'),
    models: /^qwen/,
    dialect: {effort: 'enable_thinking'},
  },
  {name: 'nvidia', label: 'NVIDIA', baseUrl: 'https://integrate.api.nvidia.com/v1', ...variables('NVIDIA')},
  {name: 'ollama-cloud', label: 'Ollama Cloud', baseUrl: 'https://ollama.com/v1', ...variables('OLLAMA')},
  {
    name: 'huggingface',
    label: 'Hugging Face',
    aliases: ['hf'],
    baseUrl: 'https://router.huggingface.co/v1',
    baseUrlVariable: 'HF_BASE_URL',
    keyVariables: ['HF_TOKEN'],
  },
  {
    name: 'ollama',
    label: 'Ollama',
    baseUrl: 'http://127.0.0.1:11434/v1',
    ...variables('OLLAMA'),
    keyVariables: [],
    local: true,
  },
  {
    name: 'lmstudio',
    label: 'LM Studio',
    aliases: ['lm-studio'],
    baseUrl: 'http://127.0.0.1:1234/v1',
    ...variables('LM'),
    local: true,
  },
  {
    name: 'llamacpp',
    label: 'llama.cpp',
    aliases: ['llama.cpp', 'llama-cpp'],
    baseUrl: 'http://127.0.0.1:8080/v1',
    ...variables('LLAMA'),
    local: true,
  },
  {name: 'vllm', label: 'vLLM', baseUrl: 'http://127.0.0.1:8000/v1', ...variables('VLLM'), local: true},
];

/** Providers of Hermes Agent that sign in through a browser or a subscription. */
export const SIGN_IN_PROVIDERS = [
  'nous',
  'openai-codex',
  'copilot',
  'copilot-acp',
  'qwen-oauth',
  'minimax-oauth',
  'xai-oauth',
  'google-gemini-cli',
];

export const normalName = (name: string) => name.trim().toLowerCase().replace(/\s+/g, '-');

/** Ollama passes models with a `cloud` tag on to its hosted service. */
export const isOllamaCloudName = (model: string) => /[:-]cloud$/.test(model);

/** A name with a tag, such as `llama3.2:3b`, or a bare family and version. OpenAI's fine-tuned models start with `ft:`. */
export const isOllamaName = (model: string) =>
  /^(?!ft:)[^/]+:[^/]+$|^hf\.co\/|^(llama|phi|smollm|qwen|gemma)[\d.]+$/i.test(model) && !isOllamaCloudName(model);

export function answersTo(provider: {name: string; aliases?: readonly string[]}, name: string): boolean {
  return [provider.name, ...(provider.aliases ?? [])].some((own) => normalName(own) === normalName(name));
}

export function vendorNamed(name: string): Vendor | undefined {
  return VENDORS.find((vendor) => answersTo(vendor, name));
}

/** The hosted vendor that owns an address. */
export function vendorAt(url: URL): Vendor | undefined {
  return VENDORS.find((vendor) => !vendor.local && vendor.baseUrl.startsWith(`${url.origin}/`));
}
