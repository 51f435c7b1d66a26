import {integers, type Onnx, openSession, readJson, type Tensor} from './onnx.ts';
import {FRAMES, spectrograph} from './spectrogram.ts';

export type WhisperFiles = Record<'encoder' | 'decoder' | 'config' | 'generation' | 'vocabulary', string>;

export interface Generation {
  decoder_start_token_id: number;
  eos_token_id: number;
  no_timestamps_token_id: number;
  suppress_tokens?: number[];
  is_multilingual?: boolean;
  lang_to_id?: Record<string, number>;
  task_to_id?: {transcribe: number};
}

const MOST_TOKENS = 440;
/** Whisper's own rule: no speech is likely, and the model doubts the words that it wrote. */
const SILENCE = {probability: 0.6, meanLogProbability: -1};
/** Beeps and clicks can get words that it is sure of, but they sound like no language. */
const NOISE = {probability: 0.5, languageProbability: 0.2};
const LOOP = {leastTokens: 24, leastTurns: 4};

/** The vocabulary writes each byte as a printable character; those that are not get one from 256 up. */
function textDecoder(vocabulary: Record<string, number>): (tokens: number[]) => string {
  const bytes = new Map<string, number>();
  for (let byte = 0, spare = 256; byte < 256; byte++) {
    const isPrintable = (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
    bytes.set(String.fromCharCode(isPrintable ? byte : spare++), byte);
  }
  const pieces = new Map(Object.entries(vocabulary).map(([piece, token]) => [token, piece]));
  return (tokens) =>
    Buffer.from(tokens.flatMap((token) => [...(pieces.get(token) ?? '')].map((letter) => bytes.get(letter) ?? 0)))
      .toString()
      .replaceAll('\ufffd', '');
}

function likeliest(logits: Float32Array, tokens: number[]): number {
  return tokens.reduce((best, token) => ((logits[token] as number) > (logits[best] as number) ? token : best));
}

function logProbability(logits: Float32Array, token: number): number {
  let sum = 0;
  const own = logits[token] as number;
  for (let index = 0; index < logits.length; index++) sum += Math.exp((logits[index] as number) - own);
  return -Math.log(sum);
}

/** Greedy decoding can say one phrase for ever. Gives the number of tokens at the end that only repeat. */
export function loopLength(tokens: number[]): number {
  for (let period = 1; period * LOOP.leastTurns <= tokens.length; period++) {
    let run = 0;
    while (run + period < tokens.length && tokens.at(-1 - run) === tokens.at(-1 - run - period)) run++;
    if (run >= LOOP.leastTokens && run >= period * (LOOP.leastTurns - 1)) return run;
  }
  return 0;
}

/** Whisper in the ONNX form that Hugging Face Optimum exports. It takes up to 30 seconds at once. */
export async function loadWhisper(onnx: Onnx, files: WhisperFiles) {
  const config = readJson<Record<'num_mel_bins' | 'd_model' | 'decoder_attention_heads', number>>(files.config);
  const generation = readJson<Generation>(files.generation);
  const {decoder_start_token_id: start, eos_token_id: end, no_timestamps_token_id: noTimestamps} = generation;
  const noSpeech = noTimestamps - 1;
  const suppressed = new Set(generation.suppress_tokens);
  const allowed = Array.from({length: end + 1}, (_, token) => token).filter((token) => !suppressed.has(token));
  const decodeTokens = textDecoder(readJson(files.vocabulary));
  const spectrogramOf = spectrograph(config.num_mel_bins);
  const [encoder, decoder] = [await openSession(onnx, files.encoder), await openSession(onnx, files.decoder)];
  const outputs = decoder.outputNames.filter((name) => /^(logits|present)/.test(name));
  const heads = config.decoder_attention_heads;
  const nothing = new onnx.Tensor('float32', new Float32Array(), [1, heads, 0, config.d_model / heads]);

  /** Gives a function that takes the next token and answers with the logits of the one after it. */
  async function listenTo(samples: Int16Array) {
    const input_features = new onnx.Tensor('float32', spectrogramOf(samples), [1, config.num_mel_bins, FRAMES]);
    const {last_hidden_state} = await encoder.run({input_features}, ['last_hidden_state']);
    const inputs = Object.fromEntries(decoder.inputNames.map((name) => [name, nothing]));
    inputs.encoder_hidden_states = last_hidden_state as Tensor;
    return async (token: number) => {
      const isFirst = token === start;
      inputs.input_ids = integers(onnx, [token]);
      inputs.use_cache_branch = new onnx.Tensor('bool', Uint8Array.of(isFirst ? 0 : 1), [1]);
      const {logits, ...present} = await decoder.run(inputs, outputs);
      for (const [name, tensor] of Object.entries(present)) {
        // The keys and values of the sound are worked out only in the first step.
        if (isFirst || name.includes('.decoder.')) inputs[name.replace('present', 'past_key_values')] = tensor;
      }
      return (logits as Tensor).data;
    };
  }

  return async ({samples, language}: {samples: Int16Array; language: string | undefined}): Promise<string> => {
    const next = await listenTo(samples);
    const opening = await next(start);
    const {is_multilingual, lang_to_id = {}, task_to_id} = generation;
    const chanceOf = (token: number) => Math.exp(logProbability(opening, token));
    if (is_multilingual && task_to_id) {
      const detected = likeliest(opening, Object.values(lang_to_id));
      if (chanceOf(noSpeech) > NOISE.probability && chanceOf(detected) < NOISE.languageProbability) return '';
      await next(lang_to_id[`<|${language}|>`] ?? detected);
      await next(task_to_id.transcribe);
    }
    const tokens: number[] = [];
    let confidence = 0;
    for (let token = noTimestamps; tokens.length < MOST_TOKENS && loopLength(tokens) === 0; tokens.push(token)) {
      const logits = await next(token);
      token = likeliest(logits, allowed);
      confidence += logProbability(logits, token);
      if (token === end) break;
    }
    const isSilent =
      chanceOf(noSpeech) > SILENCE.probability && confidence / (tokens.length + 1) < SILENCE.meanLogProbability;
    return isSilent ? '' : decodeTokens(tokens.slice(0, tokens.length - loopLength(tokens)));
  };
}
