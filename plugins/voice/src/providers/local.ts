import {existsSync} from 'node:fs';
import {join, resolve} from 'node:path';
import {type Download, HermesError, loadDownloads, type Recognizer, type Synthesizer, UsageError} from 'hermes/kit';
import {errorMessage, expandHome} from 'hermes/shared';
import {transcribeInPassages} from '../audio/passages.ts';
import {isInstalled, type Machine} from '../audio/programs.ts';
import {Engine, type EngineModel} from '../engine/client.ts';
import {readJson} from '../engine/onnx.ts';
import {isEnglish, type PiperConfig} from '../engine/piper.ts';
import type {Generation} from '../engine/whisper.ts';
import {voiceSettings} from '../settings.ts';

const RUNTIME = {packages: {'onnxruntime-node': '1.31.1', phonemizer: '1.2.1'}, bytes: 310e6};
const PLATFORMS = ['linux-x64', 'linux-arm64', 'darwin-arm64', 'win32-x64', 'win32-arm64'];
const WHISPER_FILES = {
  config: 'config.json',
  generation: 'generation_config.json',
  vocabulary: 'vocab.json',
  encoder: 'onnx/encoder_model_quantized.onnx',
  decoder: 'onnx/decoder_model_merged_quantized.onnx',
};
/** Of the default models' large files, for the question that comes before the hub is asked anything. */
const KNOWN_BYTES: Record<string, number> = {
  [`Xenova/whisper-tiny/${WHISPER_FILES.encoder}`]: 10e6,
  [`Xenova/whisper-tiny/${WHISPER_FILES.decoder}`]: 31e6,
  'rhasspy/piper-voices/en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx': 64e6,
};
const WHISPER_SIZE = /^((tiny|base|small|medium)(\.en)?|large(-v[23])?)$/;
const PIPER_NAME = /^(([a-z]{2,3})_[A-Z]{2})-(.+)-(x_low|low|medium|high)$/;
/** Whisper could take 30, but small models then tend to skip sentences. */
const PASSAGE_SECONDS = 20;

/** A model's files by role: in a repository of the hub, or else on this machine. */
interface Source<Role extends string> {
  repository?: string;
  files: Record<Role, string>;
}

const isPath = (name: string) => /^(~|\.{1,2})?[\\/]/.test(name);

function onDisk<Role extends string>(key: string, files: Record<Role, string>): Source<Role> {
  const missing = Object.values<string>(files).find((file) => !existsSync(file));
  if (missing) throw new UsageError('model_missing', `${key} needs the file ${missing}, which does not exist.`);
  return {files};
}

function mapFiles<Role extends string>(files: Record<Role, string>, change: (file: string) => string) {
  return Object.fromEntries(Object.entries<string>(files).map(([role, file]) => [role, change(file)])) as typeof files;
}

function whisperSource({profile}: Machine) {
  const {key} = voiceSettings.whisperModel;
  const name = profile.get(voiceSettings.whisperModel);
  const inFolder = (file: string) => join(resolve(profile.home, expandHome(name)), file);
  if (isPath(name)) return onDisk(key, mapFiles(WHISPER_FILES, inFolder));
  if (WHISPER_SIZE.test(name)) return {repository: `Xenova/whisper-${name}`, files: WHISPER_FILES};
  if (/^[\w.-]+\/[\w.-]+$/.test(name)) return {repository: name, files: WHISPER_FILES};
  throw new UsageError('unknown_model', `${key} is "${name}", which names no Whisper model.`, {
    suggestion: 'Use tiny, base, small, medium, a repository as OWNER/NAME, or the full path of a folder.',
  });
}

function piperSource({profile}: Machine) {
  const {key, default: example} = voiceSettings.piperVoice;
  const name = profile.get(voiceSettings.piperVoice);
  const filesOf = (model: string) => ({config: `${model}.json`, model});
  if (name.endsWith('.onnx')) return onDisk(key, filesOf(resolve(profile.home, expandHome(name))));
  const [, locale, language, speaker, quality] = PIPER_NAME.exec(name) ?? [];
  const files = filesOf(`${language}/${locale}/${speaker}/${quality}/${name}.onnx`);
  if (locale) return {repository: 'rhasspy/piper-voices', files};
  throw new UsageError('unknown_model', `${key} is "${name}", which names no Piper voice.`, {
    suggestion: `Use a name such as ${example}, or the path of an .onnx file.`,
  });
}

async function locate<Role extends string>({profile}: Machine, {repository, files}: Source<Role>) {
  const platform = `${process.platform}-${process.arch}`;
  if (!PLATFORMS.includes(platform)) {
    throw new HermesError('unsupported_platform', `ONNX Runtime, which runs local speech, has no ${platform} build.`, {
      suggestion: 'Choose another provider; see `hermes voice providers`.',
    });
  }
  const {npmPackages, hubFile} = await loadDownloads();
  const runtime = npmPackages(profile, RUNTIME);
  const downloads: Download[] = [runtime];
  const paths = mapFiles(files, (file) => {
    if (!repository) return file;
    const download = hubFile(profile, {repository, file, bytes: KNOWN_BYTES[`${repository}/${file}`]});
    downloads.push(download);
    return download.path;
  });
  return {downloads, packages: runtime.path, files: paths};
}

function readConfig<T>(path: string, field: keyof T & string): T {
  try {
    const config = readJson<T>(path);
    if (config[field] === undefined) throw new Error(`it has no "${field}"`);
    return config;
  } catch (cause) {
    throw new HermesError('invalid_model', `${path} does not describe a speech model: ${errorMessage(cause)}.`, {
      cause,
    });
  }
}

export function whisper(machine: Machine, root: string): Recognizer {
  const engine = new Engine(machine, root);

  async function modelFor(language?: string): Promise<EngineModel> {
    const {packages, files} = await locate(machine, whisperSource(machine));
    const {is_multilingual, lang_to_id} = readConfig<Generation>(files.generation, 'no_timestamps_token_id');
    const known = is_multilingual ? Object.keys(lang_to_id ?? {}).map((token) => token.slice(2, -2)) : ['en'];
    if (!language || known.includes(language)) return {kind: 'whisper', packages, files};
    throw new UsageError('unknown_language', `This Whisper model does not know the language "${language}".`, {
      suggestion: `Use one of: ${known.join(', ')}.`,
    });
  }

  return {
    describe: () => `Whisper ${whisperSource(machine).repository ?? machine.profile.get(voiceSettings.whisperModel)}`,
    downloads: async () => (await locate(machine, whisperSource(machine))).downloads,
    warmUp: async () => engine.run(await modelFor()),
    release: () => engine.release(),
    async transcribe(audio, options) {
      const {language, signal} = options;
      const model = await modelFor(language);
      return transcribeInPassages(audio, {...options, seconds: PASSAGE_SECONDS}, (passage) =>
        // A copy, or the whole recording behind the view would be sent.
        engine.run(model, {samples: passage.slice(), language}, signal),
      );
    },
  };
}

export function piper(machine: Machine, root: string): Synthesizer {
  const engine = new Engine(machine, root);

  async function model(): Promise<EngineModel> {
    const {packages, files} = await locate(machine, piperSource(machine));
    const config = readConfig<PiperConfig>(files.config, 'espeak');
    if (isEnglish(config) || isInstalled(machine, 'espeak-ng')) return {kind: 'piper', packages, files};
    const suggestion = 'Install espeak-ng.';
    throw new HermesError('program_missing', 'A Piper voice that is not English needs espeak-ng.', {suggestion});
  }

  return {
    describe: () => `Piper ${piperSource(machine).files.model.replace(/^.*\/|\.onnx$/g, '')}`,
    downloads: async () => (await locate(machine, piperSource(machine))).downloads,
    warmUp: async () => void (await engine.run(await model(), 'Ready.')),
    release: () => engine.release(),
    synthesize: async (sentence, signal) => engine.run(await model(), sentence, signal),
  };
}
