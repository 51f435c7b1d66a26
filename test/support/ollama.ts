import {execFileSync} from 'node:child_process';
import {mkdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {convertToGguf} from './gguf.ts';
import {CACHE, condaProgram, download, startServer} from './live-model.ts';
import {freePort} from './ports.ts';

const REPOSITORY = 'HuggingFaceTB/SmolLM3-3B';
export const OLLAMA_MODEL = 'smollm3';

const NO_THOUGHTS = '<|im_start|>assistant\n<think>\n\n</think>\n';

/**
 * The model's own chat template drops earlier tool calls from the history. This one keeps them, turns
 * thinking off, and takes from that template the words about tools on which the model was trained.
 */
function template(jinja: string) {
  const quoted = (pattern: RegExp): string => JSON.parse(pattern.exec(jinja)?.[1] ?? '');
  const beforeTools = quoted(/xml_tool_string=(".*")\)/);
  const afterTools = quoted(/ns\.xml_tool_string \+ (".*") -%/);
  const tools = `\n\n### Tools\n\n${beforeTools}{{ range .Tools }}{{ json .Function }}\n{{ end }}${afterTools}`;
  const call = '<tool_call>\n{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}\n</tool_call>';
  return [
    '<|im_start|>system\n## Metadata\n\nReasoning Mode: /no_think\n\n## Custom Instructions\n\n{{ .System }}',
    `{{ if .Tools }}${tools}{{ end }}\n\n<|im_end|>\n{{ range .Messages }}`,
    '{{ if eq .Role "user" }}<|im_start|>user\n{{ .Content }}<|im_end|>\n',
    '{{ else if eq .Role "tool" }}<|im_start|>user\n<tool_response>\n{{ .Content }}\n</tool_response><|im_end|>\n',
    `{{ else if eq .Role "assistant" }}${NO_THOUGHTS}{{ .Content }}`,
    `{{ if .ToolCalls }}{{ range .ToolCalls }}${call}{{ end }}{{ end }}<|im_end|>\n`,
    `{{ end }}{{ end }}${NO_THOUGHTS}`,
  ].join('');
}

function createModel(ollama: (...args: string[]) => string) {
  const folder = download(REPOSITORY, [
    'chat_template.jinja',
    'model-00001-of-00002.safetensors',
    'model-00002-of-00002.safetensors',
  ]);
  const jinja = readFileSync(join(folder, 'chat_template.jinja'), 'utf8');
  convertToGguf(folder, join(folder, 'full.gguf'), jinja);
  const lines = ['FROM ./full.gguf', `TEMPLATE """${template(jinja)}"""`, 'PARAMETER temperature 0'];
  writeFileSync(join(folder, 'Modelfile'), `${lines.join('\n')}\n`);
  ollama('create', OLLAMA_MODEL, '--quantize', 'q8_0', '--file', join(folder, 'Modelfile'));
  rmSync(folder, {recursive: true});
}

/**
 * Ollama on a loopback port, with SmolLM3 3B at eight bits, sampling greedily.
 * conda-forge's llama.cpp is built for the oldest CPUs, and its Ollama answers about ten times as fast.
 */
export async function startOllama(contextLength: number) {
  const program = condaProgram('ollama', 'ollama=*=cpu*', 'ollama');
  const host = `127.0.0.1:${await freePort()}`;
  const home = join(CACHE, 'ollama-home');
  mkdirSync(home, {recursive: true});
  const env = {
    HOME: home,
    OLLAMA_HOST: host,
    OLLAMA_NO_CLOUD: '1',
    OLLAMA_KEEP_ALIVE: '-1',
    OLLAMA_CONTEXT_LENGTH: String(contextLength),
  };
  const server = await startServer(program, ['serve'], `http://${host}/api/version`, env);
  const ollama = (...args: string[]) =>
    execFileSync(program, args, {env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 28});
  if (!ollama('list').includes(OLLAMA_MODEL)) createModel(ollama);
  return {url: `http://${host}/v1`, stop: server.stop};
}
