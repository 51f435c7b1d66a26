import {availableParallelism} from 'node:os';
import {loadDownloads} from 'hermes/kit';
import {errorMessage, ProviderError} from 'hermes/shared';
import {localSettings} from '../settings.ts';
import {chatMlWrapper} from './chatml.ts';
import {exactDetokenizer} from './exact-text.ts';
import type {ChatWrapper, Jinja, Library, Llama, Weights} from './llama.ts';
import {SavedPrefixes} from './saved-prefixes.ts';
import {Sequences} from './sequences.ts';

export interface EngineOptions {
  path: string;
  /** The folder in which node-llama-cpp is installed. */
  runtime: string;
  /** The build of llama.cpp that is installed. */
  gpu: string | false;
  /** False keeps the work on the CPU even though the build could use a GPU. */
  offload: boolean;
  contextSize: number;
  threads: number | undefined;
}

/** A model in memory. It serves one call at a time. */
export interface Engine {
  library: Library;
  llama: Llama;
  weights: Weights;
  wrapperFor(isGuided: boolean): ChatWrapper;
  prefixes: SavedPrefixes;
  contextSize: number;
  sequences: Sequences;
}

/** The most tokens that are read in one go. An interrupt is noticed only between two such pieces. */
export const READ_AT_ONCE = 128;

/** node-llama-cpp simulates each load to see what fits on a GPU. On a CPU that only costs seconds. */
function estimateByFormula({GgufInsights: {prototype: insights}}: Library): void {
  insights.estimateModelResourceRequirementsV2 = insights.estimateModelResourceRequirements;
  insights.estimateContextResourceRequirementsV2 = insights.estimateContextResourceRequirements;
}

export async function startEngine(options: EngineOptions, stateFolder: string): Promise<Engine> {
  const {importFrom} = await loadDownloads();
  const library = await importFrom<Library>(options.runtime, 'node-llama-cpp');
  const jinja = await importFrom<Jinja>(options.runtime, '@huggingface/jinja');
  if (!options.offload) estimateByFormula(library);
  let firstComplaint = '';
  const failure = (what: string, suggestion: string) => (cause: unknown) => {
    const reason = firstComplaint || errorMessage(cause).split('\n')[0];
    throw new ProviderError('model_missing', `${what}: ${reason}`, {suggestion, cause});
  };
  const llama = await library
    .getLlama({
      gpu: options.gpu,
      build: 'never',
      skipDownload: true,
      progressLogs: false,
      maxThreads: 0,
      logLevel: 'error',
      logger(_level: string, text: string) {
        firstComplaint ||= text.trim();
      },
    })
    .catch(
      failure(
        'The prebuilt llama.cpp does not run on this machine',
        options.gpu
          ? `Check the GPU's driver, or run: hermes config set ${localSettings.gpu.key} cpu`
          : 'It needs glibc on Linux. Ollama or a llama.cpp server works instead: run `hermes setup`.',
      ),
    );

  try {
    const gpuLayers = options.offload ? {fitContext: {contextSize: options.contextSize}} : 0;
    const weights = await llama
      // For the CPU, llama.cpp rearranges the weights, and a mapped file would stay in memory beside that copy.
      .loadModel({modelPath: options.path, gpuLayers, useMmap: options.offload})
      .catch(failure(`Cannot load ${options.path}`, 'Check that the file is whole, and that it fits in memory.'));
    weights.detokenize = exactDetokenizer(weights) ?? weights.detokenize;
    const contextSize = Math.min(options.contextSize, weights.trainContextSize);
    const threads = options.threads ?? Math.max(1, Math.min(llama.cpuMathCores, availableParallelism()));
    const createContext = (size: number) =>
      weights
        .createContext({contextSize: size, threads, batchSize: READ_AT_ONCE})
        .catch(failure(`No room for a window of ${size} tokens`, `Lower ${localSettings.contextLength.key}.`));
    const sequences = new Sequences(createContext, contextSize, stateFolder);
    const wrappers = new Map<boolean, ChatWrapper>();
    const wrapperFor = (isGuided: boolean) => {
      const customWrapperSettings = isGuided ? {jinjaTemplate: {reasoning: false}} : {};
      const wrapper =
        wrappers.get(isGuided) ??
        chatMlWrapper({library, jinja, weights}, isGuided) ??
        library.resolveChatWrapper(weights, {warningLogs: false, customWrapperSettings});
      wrappers.set(isGuided, wrapper);
      return wrapper;
    };
    const prefixes = new SavedPrefixes(stateFolder, options);
    return {library, llama, weights, wrapperFor, prefixes, contextSize, sequences};
  } catch (error) {
    await llama.dispose();
    throw error;
  }
}
