import {execFileSync, spawn, spawnSync} from 'node:child_process';
import {existsSync, mkdirSync, readFileSync, renameSync, rmSync} from 'node:fs';
import {homedir} from 'node:os';
import {basename, join} from 'node:path';
import {setTimeout} from 'node:timers/promises';
import {convertToGguf} from './gguf.ts';
import {freePort} from './ports.ts';

export const CACHE = process.env.HERMES_LIVE_CACHE ?? join(homedir(), '.cache', 'hermes-live-tests');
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
export function llamaProgram(name: string) {
  return spawnSync(name, ['--help']).error ? condaProgram('llama.cpp', 'llama.cpp=*=cpu*', name) : name;
}

/** A folder with a model's settings, its tokenizer and these files. */
export function download(repository: string, files: string[]) {
  const folder = join(CACHE, basename(repository));
  mkdirSync(folder, {recursive: true});
  for (const file of ['config.json', 'tokenizer.json', ...files]) {
    const path = join(folder, file);
    if (existsSync(path)) continue;
    const url = `https://huggingface.co/${repository}/resolve/main/${file}`;
    run('curl', ['-fsSL', '--retry', '3', '-o', `${path}.part`, url]);
    renameSync(`${path}.part`, path);
  }
  return folder;
}

/** The path of a SmolLM2 model as 8-bit GGUF, downloaded and converted on first use. */
export function ggufModel(repository = LIVE_MODEL) {
  const model = join(CACHE, `${basename(repository)}-Q8_0.gguf`);
  if (existsSync(model)) return model;
  const folder = download(repository, ['model.safetensors']);
  convertToGguf(folder, join(folder, 'full.gguf'), readFileSync(TEMPLATE, 'utf8'));
  run(llamaProgram('llama-quantize'), [join(folder, 'full.gguf'), join(folder, 'small.gguf'), 'Q8_0']);
  renameSync(join(folder, 'small.gguf'), model);
  rmSync(folder, {recursive: true});
  return model;
}

/** Starts a program, and waits until its `health` address answers. */
export async function startServer(program: string, args: string[], health: string, env = process.env) {
  const child = spawn(program, args, {env});
  let log = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (data) => {
      log = (log + data).slice(-4000);
    });
  }
  while (!(await fetch(health).catch(() => undefined))?.ok) {
    if (child.exitCode !== null) throw new Error(`${basename(program)} ended:\n${log}`);
    await setTimeout(250);
  }
  return {stop: () => void child.kill()};
}

/** llama.cpp's server on a loopback port, sampling greedily so that runs repeat. */
export async function startLlamaServer() {
  const model = ['--model', ggufModel(), '--jinja', '--chat-template-file', TEMPLATE.pathname];
  const port = await freePort();
  const options = `--host 127.0.0.1 --port ${port} --ctx-size 8192 --parallel 1 --temp 0 --n-predict 300`.split(' ');
  const origin = `http://127.0.0.1:${port}`;
  const {stop} = await startServer(llamaProgram('llama-server'), [...model, ...options], `${origin}/health`);
  return {url: `${origin}/v1`, stop};
}
