import {UsageError} from 'hermes/kit';
import * as z from 'zod/mini';
import {type Metadata, value} from './gguf.ts';
import {BLOCK, EIGHT_BITS, FOUR_BITS, type Storage} from './quantize.ts';

/** All that is needed to convert a model, besides its weights. */
export interface Blueprint {
  metadata: Metadata;
  headSize: number;
  /** How its matrices are stored. The word embeddings, which suffer most, always get eight bits. */
  storage: Storage;
  /** The size of the converted file, to within a per cent or so. */
  bytes: number;
  /** The memory that each token of the window takes. */
  bytesPerToken: number;
}

/** Reads one of a repository's small files; undefined when it has no such file. */
export type ReadText = (file: string) => Promise<string | undefined>;

const ARCHITECTURES = ['llama', 'smollm3'];
/** Four bits cost a model below this size too much of its skill. */
const FOUR_BITS_FROM = 2e9;
const TOKEN_KINDS = {normal: 1, control: 3, added: 4, unused: 5};

const count = z.int().check(z.positive());
const Config = z.object({
  model_type: z.string(),
  num_hidden_layers: count,
  max_position_embeddings: count,
  hidden_size: count.check(z.multipleOf(BLOCK)),
  intermediate_size: count.check(z.multipleOf(BLOCK)),
  vocab_size: count.check(z.maximum(2e6)),
  num_attention_heads: count,
  num_key_value_heads: z.nullish(count),
  head_dim: z.nullish(count),
  rms_norm_eps: z.number(),
  rope_theta: z.nullish(z.number()),
  rope_parameters: z.nullish(z.object({rope_theta: z.number(), rope_type: z.optional(z.literal('default'))})),
  tie_word_embeddings: z.optional(z.boolean()),
  bos_token_id: z.nullish(z.int()),
  eos_token_id: z.union([z.int(), z.array(z.int())]),
  // Each of these changes the arithmetic in a way that the converted file would not show.
  rope_scaling: z.nullish(z.null()),
  quantization_config: z.nullish(z.null()),
  attention_bias: z.optional(z.literal(false)),
  mlp_bias: z.optional(z.literal(false)),
  no_rope_layer_interval: z.optional(z.literal(4)),
});

const Tokenizer = z.object({
  model: z.object({
    type: z.literal('BPE'),
    vocab: z.record(z.string(), z.int()),
    merges: z.array(z.union([z.string(), z.array(z.string())])),
  }),
  added_tokens: z.array(z.object({id: z.int(), content: z.string(), special: z.boolean()})),
  pre_tokenizer: z.object({
    pretokenizers: z.array(z.object({type: z.string(), pattern: z.optional(z.object({Regex: z.string()}))})),
  }),
  post_processor: z.unknown(),
});

const TokenizerSettings = z.object({chat_template: z.nullish(z.string()), eos_token: z.optional(z.unknown())});

const LLAMA_3_WORDS = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
/** llama.cpp's names for the rules that split text into words, by the steps that a tokenizer lists. */
const SPLITTERS: Record<string, string> = {
  'Digits ByteLevel': 'smollm',
  [`${LLAMA_3_WORDS} ByteLevel`]: 'llama-bpe',
};

/** Throws a `UsageError` that names the reason when the model is not one that Hermes can convert. */
export async function readBlueprint(repository: string, readText: ReadText): Promise<Blueprint> {
  const refuse = (reason: string) =>
    new UsageError('unsupported_model', `Hermes cannot convert ${repository}: ${reason}.`, {
      suggestion: 'Name a GGUF file of the model instead, as OWNER/REPOSITORY/FILE.gguf.',
    });
  async function readJson(file: string): Promise<unknown> {
    const text = await readText(file);
    if (text === undefined) throw refuse(`it has no ${file}, or does not exist`);
    try {
      return JSON.parse(text);
    } catch {
      throw refuse(`its ${file} is not JSON`);
    }
  }
  function check<T>(file: string, json: unknown, schema: z.ZodMiniType<T>): T {
    const {data, error} = schema.safeParse(json);
    if (error) throw refuse(`${error.issues[0]?.path.join('.')} in its ${file} is missing or not supported`);
    return data;
  }
  const read = async <T>(file: string, schema: z.ZodMiniType<T>) => check(file, await readJson(file), schema);

  const configJson = await readJson('config.json');
  const {model_type: architecture} = check('config.json', configJson, z.pick(Config, {model_type: true}));
  if (!ARCHITECTURES.includes(architecture)) {
    throw refuse(`its architecture is ${architecture}, and only ${ARCHITECTURES.join(' and ')} are supported`);
  }
  const config = check('config.json', configJson, Config);
  const settings = await read('tokenizer_config.json', TokenizerSettings);
  const chatTemplate = (await readText('chat_template.jinja')) ?? settings.chat_template;
  if (!chatTemplate) throw refuse('it has no chat template, so it is not a model for conversations');
  const tokenizer = await read('tokenizer.json', Tokenizer);
  const steps = tokenizer.pre_tokenizer.pretokenizers.map(({type, pattern}) => pattern?.Regex ?? type);
  const splitter = SPLITTERS[steps.join(' ')];
  if (!splitter) throw refuse('its tokenizer splits text in a way that is not supported');

  const {metadata, ...sizes} = network(config);
  return {
    ...sizes,
    metadata: {
      'general.architecture': value.text(architecture),
      'general.name': value.text(repository),
      ...metadata,
      ...vocabulary(config, tokenizer, settings.eos_token),
      'tokenizer.ggml.pre': value.text(splitter),
      'tokenizer.chat_template': value.text(chatTemplate),
    },
  };
}

function network(config: z.infer<typeof Config>): Blueprint {
  const {hidden_size: width, num_hidden_layers: layers, num_attention_heads: heads} = config;
  const keyHeads = config.num_key_value_heads ?? heads;
  const headSize = config.head_dim ?? width / heads;
  const inLayers = layers * width * (2 * (heads + keyHeads) * headSize + 3 * config.intermediate_size);
  const inEmbeddings = config.vocab_size * width * (config.tie_word_embeddings ? 1 : 2);
  const storage = inLayers + inEmbeddings >= FOUR_BITS_FROM ? FOUR_BITS : EIGHT_BITS;
  const entries = Object.entries({
    block_count: value.integer(layers),
    context_length: value.integer(config.max_position_embeddings),
    embedding_length: value.integer(width),
    feed_forward_length: value.integer(config.intermediate_size),
    'attention.head_count': value.integer(heads),
    'attention.head_count_kv': value.integer(keyHeads),
    'attention.key_length': value.integer(headSize),
    'attention.value_length': value.integer(headSize),
    'attention.layer_norm_rms_epsilon': value.float(config.rms_norm_eps),
    'rope.dimension_count': value.integer(headSize),
    'rope.freq_base': value.float(config.rope_parameters?.rope_theta ?? config.rope_theta ?? 10_000),
  });
  return {
    metadata: Object.fromEntries(entries.map(([key, encoded]) => [`${config.model_type}.${key}`, encoded])),
    headSize,
    storage,
    bytes: storage.bytesFor(inLayers) + EIGHT_BITS.bytesFor(inEmbeddings),
    // A key and a value, of two bytes a number, in each layer.
    bytesPerToken: layers * keyHeads * headSize * 4,
  };
}

function vocabulary(config: z.infer<typeof Config>, tokenizer: z.infer<typeof Tokenizer>, endText: unknown): Metadata {
  const tokens = Array.from({length: config.vocab_size}, (_, id) => `[PAD${id}]`);
  const kinds = tokens.map(() => TOKEN_KINDS.unused);
  const define = (id: number, text: string, kind: number) => {
    if (id >= tokens.length) return;
    tokens[id] = text;
    kinds[id] = kind;
  };
  for (const [text, id] of Object.entries(tokenizer.model.vocab)) define(id, text, TOKEN_KINDS.normal);
  for (const {id, content, special} of tokenizer.added_tokens) {
    define(id, content, special ? TOKEN_KINDS.control : TOKEN_KINDS.added);
  }
  const end = tokenizer.added_tokens.find(({content}) => content === endText)?.id ?? [config.eos_token_id].flat()[0];
  return {
    'tokenizer.ggml.model': value.text('gpt2'),
    'tokenizer.ggml.tokens': value.texts(tokens),
    'tokenizer.ggml.token_type': value.integers(kinds),
    'tokenizer.ggml.merges': value.texts(tokenizer.model.merges.map((merge) => [merge].flat().join(' '))),
    'tokenizer.ggml.bos_token_id': value.integer(config.bos_token_id ?? 0),
    'tokenizer.ggml.eos_token_id': value.integer(end ?? 0),
    'tokenizer.ggml.add_bos_token': value.flag(
      JSON.stringify(tokenizer.post_processor ?? '').includes('"SpecialToken"'),
    ),
  };
}
