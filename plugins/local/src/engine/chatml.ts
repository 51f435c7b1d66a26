import type {ChatWrapper, Functions, HistoryItem, Jinja, Library, Weights} from './llama.ts';

export const CALL_TAG = '<tool_call>';
const START = '<|im_start|>';
const END = '<|im_end|>';
/** Stand for the user's words and for today's date while the model's template is rendered. */
const USER_MARK = '\u241F';
const DATE_MARK = '\u241D';

const HOW_TO_CALL = `To use one, reply with:\n${CALL_TAG}\n{"name": NAME, "arguments": ARGUMENTS}\n</tool_call>`;

interface Parts {
  library: Library;
  jinja: Jinja;
  weights: Pick<Weights, 'fileInfo'>;
}

/**
 * The format of SmolLM and Qwen: ChatML turns, with calls as JSON in tags. The system turn and the opening of a
 * reply come from the model's own template, without thinking. The turns between are written here, since SmolLM's
 * template drops earlier calls, and node-llama-cpp would quote every result as JSON.
 * Undefined for other formats, and for an unguided model whose template keeps its calls, as that one may think.
 */
export function chatMlWrapper({library, jinja, weights}: Parts, isGuided: boolean): ChatWrapper | undefined {
  const source = weights.fileInfo.metadata.tokenizer.chat_template ?? '';
  const isChatMl = source.includes(START) && source.includes(END) && !/<function=|<\|im_sep\|>|bos_token/.test(source);
  if (!isChatMl || (source.includes('tool_calls') && !(isGuided && source.includes(CALL_TAG)))) return undefined;
  const special = (text: string) => new library.SpecialTokensText(text);
  // With the date in it, the start of the prompt would have to be read again each day.
  const template = new jinja.Template(source.replace(/strftime_now\([^)]*\)/g, `"${DATE_MARK}"`));

  function frame(system: string, functions: Functions) {
    const specs = Object.entries(functions).map(([name, {description, params}]) => ({
      name,
      description,
      parameters: params,
    }));
    // Qwen's template prints whatever it is given as JSON, and expects OpenAI's form. SmolLM's takes text.
    const tools = specs.map((spec) =>
      /tojson/.test(source) ? {type: 'function', function: spec} : library.jsonDumps(spec),
    );
    const listing = `\n\nYour tools:\n${specs.map(library.jsonDumps).join('\n')}\n\n${HOW_TO_CALL}`;
    const content = specs.length > 0 && !source.includes('tools') ? system + listing : system;
    const messages = [
      {role: 'system', content},
      {role: 'user', content: USER_MARK},
    ];
    const text = template.render({
      messages,
      tools: tools.length > 0 ? tools : undefined,
      add_generation_prompt: true,
      enable_thinking: false,
    });
    const head = text.slice(`${START}system\n`.length, text.lastIndexOf(`${START}user`));
    return {
      system: head.replace(new RegExp(`^.*${DATE_MARK}.*\n`, 'gm'), '').replace(/<\|im_end\|>\s*$/, ''),
      opening: text.slice(text.lastIndexOf(`${START}assistant`)),
    };
  }

  const call = {prefix: library.LlamaText(special(CALL_TAG), '\n{"name": "'), paramsPrefix: '", "arguments": '};
  const closeCall = library.LlamaText('}\n', special('</tool_call>'));

  function turn(item: HistoryItem, opening: string, isLast: boolean): unknown[] {
    if (item.type === 'system') return [];
    if (item.type !== 'model') return [special(`${START}user\n`), item.text, special(`${END}\n`)];
    const parts = item.response.flatMap((part) => {
      if (typeof part === 'string') return [part];
      if (part.type === 'segment') return [];
      const written = [call.prefix, part.name, call.paramsPrefix, library.jsonDumps(part.params ?? {}), closeCall];
      const result = [special(`${END}\n${START}user\n<tool_response>\n`), String(part.result)];
      return [...written, ...result, special(`\n</tool_response>${END}\n${opening}`)];
    });
    return [special(opening), ...parts, special(isLast ? '' : `${END}\n`)];
  }

  const wrapper: ChatWrapper = {
    settings: {
      supportsSystemMessages: true,
      functions: {
        call: {...call, optionalPrefixSpace: true, suffix: closeCall, emptyCallParamsPlaceholder: {}},
        result: {prefix: '', suffix: ''},
      },
      segments: {},
    } as ChatWrapper['settings'],
    generateContextState({chatHistory, availableFunctions = {}}) {
      const [first] = chatHistory;
      const {system, opening} = frame(first?.type === 'system' ? first.text : '', availableFunctions);
      const turns = chatHistory.flatMap((item, index) => turn(item, opening, index === chatHistory.length - 1));
      return {
        contextText: library.LlamaText(special(`${START}system\n`), system, special(`${END}\n`), ...turns),
        stopGenerationTriggers: [library.LlamaText(special(END))],
      };
    },
  };
  return Object.assign(new library.ChatWrapper(), wrapper, {wrapperName: 'ChatML with calls'});
}
