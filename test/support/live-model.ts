import {execFileSync, spawn, spawnSync} from 'node:child_process';
import {existsSync, mkdirSync, readFileSync, renameSync, rmSync} from 'node:fs';
import {homedir} from 'node:os';
import {basename, join} from 'node:path';
import {setTimeout} from 'node:timers/promises';
import {convertToGguf} from './gguf.ts';
import {freePort} from './ports.ts';

const CACHE = process.env.HERMES_LIVE_CACHE ?? join(homedir(), '.cache', 'hermes-live-tests');
/** The smallest SmolLM2 that was trained to call tools. */
export const LIVE_MODEL = process.env.HERMES_LIVE_MODEL ?? 'HuggingFaceTB/SmolLM2-1.7B-Instruct';
const TEMPLATE = new URL('smollm-tools.jinja', import.meta.url);

const run = (command: string, args: string[]) =>
  execFileSync(command, args, {stdio: ['ignore', 'ignore', 'pipe'], maxBuffer: 2 ** 28});

/** A program from conda-forge, installed into the cache on first use. */
export function condaProgram(folder: string, specification: string, name: string) {
  const path = join(CACHE, folder, 'bin', name);
  if (existsSync(path)) return path;
  if (spawnSync('micromamba', ['--version']).error)
    throw new Error(`The live tests need micromamba to install ${specification}.`);
  run('micromamba', ['create', '-y', '-p', join(CACHE, folder), '-c', 'conda-forge', specification]);
  return path;
}

/** A llama.cpp program from the PATH, else from conda-forge. */
function llamaProgram(name: string) {
  return spawnSync(name, ['--help']).error ? condaProgram('llama.cpp', 'llama.cpp=*=cpu*', name) : name;
}

interface Recipe {
  repository: string;
  /** What to fetch beside its settings and tokenizer. */
  files: string[];
  quantization: string;
  chatTemplate(folder: string): string;
}

/** The path of a model as GGUF, downloaded and converted on first use. */
export function convertedModel({repository, files, quantization, chatTemplate}: Recipe) {
  const model = join(CACHE, `${basename(repository)}-${quantization}.gguf`);
  if (existsSync(model)) return model;
  const folder = join(CACHE, basename(repository));
  mkdirSync(folder, {recursive: true});
  for (const file of ['config.json', 'tokenizer.json', ...files]) {
    const url = `https://huggingface.co/${repository}/resolve/main/${file}`;
    run('curl', ['-fsSL', '--retry', '3', '-o', join(folder, file), url]);
  }
  convertToGguf(folder, join(folder, 'full.gguf'), chatTemplate(folder));
  run(llamaProgram('llama-quantize'), [join(folder, 'full.gguf'), join(folder, 'small.gguf'), quantization]);
  renameSync(join(folder, 'small.gguf'), model);
  rmSync(folder, {recursive: true});
  return model;
}

/** A SmolLM2 model at eight bits, with a chat template that adds tools. */
export function ggufModel(repository = LIVE_MODEL) {
  const chatTemplate = () => readFileSync(TEMPLATE, 'utf8');
  return convertedModel({repository, files: ['model.safetensors'], quantization: 'Q8_0', chatTemplate});
}

/** llama.cpp's server on a loopback port, sampling greedily so that runs repeat. */
export async function startLlamaServer(model = ggufModel(), contextLength = 8192) {
  const port = await freePort();
  const options = `--host 127.0.0.1 --port ${port} --ctx-size ${contextLength} --parallel 1 --temp 0 --jinja`;
  const child = spawn(llamaProgram('llama-server'), ['--model', model, ...options.split(' ')]);
  let log = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (data) => {
      log = (log + data).slice(-4000);
    });
  }
  const origin = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${origin}/health`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null) throw new Error(`llama-server ended:\n${log}`);
    await setTimeout(250);
  }
  return {url: `${origin}/v1`, stop: () => child.kill('SIGKILL')};
}
