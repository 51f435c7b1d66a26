import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import {convertedModel} from '../test/support/live-model.ts';

export const SMALL_MODEL = 'SmolLM3-3B';

const CALLS = String.raw`{{- content.lstrip("\n") -}}
{%- for call in message.tool_calls or [] -%}
{{- '<tool_call>\n{"name": "' ~ call.function.name ~ '", "arguments": ' ~ (call.function.arguments | tojson) ~ '}\n</tool_call>' -}}
{%- endfor -%}
{{- "<|im_end|>\n" -}}`;

/** The model's own template drops earlier calls from the history, and thinks for minutes on a CPU. */
const CHANGES: [RegExp, string][] = [
  [/^/, '{%- set enable_thinking = false -%}'],
  [/\{% generation %\}.*\{% endgeneration %\}/s, CALLS],
  [/(?<="tool" -%\}\s*\{\{ .*?)content/, String.raw`"<tool_response>\n" + content + "\n</tool_response>"`],
];

function chatTemplate(folder: string): string {
  const own = readFileSync(join(folder, 'chat_template.jinja'), 'utf8');
  return CHANGES.reduce((template, [place, text]) => {
    if (!place.test(template)) throw new Error(`The chat template of ${SMALL_MODEL} has changed, at ${place}.`);
    return template.replace(place, () => text);
  }, own);
}

export const smallModelFile = () =>
  convertedModel({
    repository: `HuggingFaceTB/${SMALL_MODEL}`,
    files: ['chat_template.jinja', 'model-00001-of-00002.safetensors', 'model-00002-of-00002.safetensors'],
    quantization: 'Q4_0',
    chatTemplate,
  });
