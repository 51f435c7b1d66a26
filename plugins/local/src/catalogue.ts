export const PROVIDER = 'local';

export interface ListedWeights {
  name: string;
  /** Where it is on Hugging Face: a GGUF file, or a repository of safetensors. */
  source: string;
  downloadBytes: number;
  /** The memory that each token of the window takes. */
  bytesPerToken: number;
  /** False for a model that is fetched only when it is named. */
  isDefault: boolean;
}

/** Best for an ordinary laptop first. When no model is named, the first default that can be had is used. */
export const CATALOGUE: readonly ListedWeights[] = [
  {
    name: 'qwen3-4b',
    source: 'unsloth/Qwen3-4B-Instruct-2507-GGUF/Qwen3-4B-Instruct-2507-Q4_K_M.gguf',
    downloadBytes: 2.5e9,
    bytesPerToken: 147_456,
    isDefault: true,
  },
  {
    name: 'smollm3-3b',
    source: 'HuggingFaceTB/SmolLM3-3B',
    downloadBytes: 6.2e9,
    bytesPerToken: 73_728,
    isDefault: true,
  },
  {
    name: 'qwen3-1.7b',
    source: 'unsloth/Qwen3-1.7B-GGUF/Qwen3-1.7B-Q4_K_M.gguf',
    downloadBytes: 1.1e9,
    bytesPerToken: 114_688,
    isDefault: true,
  },
  {
    name: 'qwen3-30b',
    source: 'unsloth/Qwen3-30B-A3B-Instruct-2507-GGUF/Qwen3-30B-A3B-Instruct-2507-Q4_K_M.gguf',
    downloadBytes: 18.6e9,
    bytesPerToken: 98_304,
    isDefault: false,
  },
];

/** The entry that has this short name or this source. */
export const findListed = (typed: string) =>
  CATALOGUE.find(({name, source}) => [name, source.toLowerCase()].includes(typed.toLowerCase()));
