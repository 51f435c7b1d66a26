import {randomUUID} from 'node:crypto';
import type {GenerateOptions, ModelReply, ModelRequest, ToolCall, ToolSpec} from 'hermes/kit';
import {noUsage, ProviderError} from 'hermes/shared';
import {localSettings} from '../settings.ts';
import {CALL_TAG} from './chatml.ts';
import {type Engine, READ_AT_ONCE} from './engine.ts';
import {completeArguments, grammarForAnswer, grammarForCall} from './grammar.ts';
import {historyOf} from './history.ts';
import type {ChatOptions, ChatResponse, ChatWrapper, HistoryItem, Sampling, Sequence, Token} from './llama.ts';
import {sharedLength} from './saved-prefixes.ts';

/** Less room than this leaves no useful reply. */
const LEAST_REPLY_TOKENS = 128;
/** Kept free for the syntax around a call, since node-llama-cpp drops old messages once the window is full. */
const SPARE_TOKENS = 48;
const SIDE_TASK_REPLY_TOKENS = 2048;
const UNGUIDED_TEMPERATURE = 0.7;

export interface ReplyOptions extends Pick<GenerateOptions, 'signal' | 'onEvent' | 'purpose'> {
  temperature: number | undefined;
}

/** One reply of a loaded model: text, and at most one tool call, whose arguments a grammar holds to its schema. */
export class Reply {
  readonly #history: HistoryItem[];
  readonly #wrapper: ChatWrapper;
  readonly #sampling: Sampling;
  readonly #usage = noUsage();

  constructor(
    private readonly engine: Engine,
    private readonly request: ModelRequest,
    private readonly options: ReplyOptions,
  ) {
    this.#history = historyOf(request);
    const temperature = options.temperature ?? (request.guidance ? 0 : UNGUIDED_TEMPERATURE);
    this.#sampling = {temperature, topK: 20, topP: 0.8};
    const availableFunctions = Object.fromEntries(
      request.tools.map(({name, description, parameters}) => [name, {description, params: parameters}]),
    );
    const wrapper = engine.wrapperFor(request.guidance !== undefined);
    // The prompt always shows the tools in full, whatever a pass lets the library generate.
    this.#wrapper = Object.assign(Object.create(wrapper), {
      generateContextState: (state: {chatHistory: HistoryItem[]}) =>
        wrapper.generateContextState({...state, availableFunctions, documentFunctionParams: true}),
    });
  }

  async generate(): Promise<ModelReply> {
    const {engine, options} = this;
    const prompt = this.#tokenize(this.#history);
    if (prompt.length + LEAST_REPLY_TOKENS > engine.contextSize) {
      const message = `The prompt has ${prompt.length} tokens, too many for the embedded model's window of ${engine.contextSize}.`;
      throw new ProviderError('context_overflow', message, {
        suggestion: `Start a new session, or raise ${localSettings.contextLength.key}.`,
      });
    }
    const isSideTask = (options.purpose ?? 'chat') !== 'chat';
    const longest = this.request.guidance?.maxTokens ?? (isSideTask ? SIDE_TASK_REPLY_TOKENS : engine.contextSize);
    const room = prompt.length + longest + SPARE_TOKENS;
    return engine.sequences[isSideTask ? 'forSideTask' : 'forConversation'](room, async (sequence) => {
      this.#usage.inputTokens = prompt.length;
      this.#usage.cacheReadTokens = await this.#readPrompt(sequence, prompt);
      const before = sequence.tokenMeter.usedOutputTokens;
      const reply = await this.#answer(
        sequence,
        Math.min(longest, sequence.contextSize - prompt.length - SPARE_TOKENS),
      );
      return {
        ...reply,
        usage: {...this.#usage, outputTokens: sequence.tokenMeter.usedOutputTokens - before},
        costUsd: 0,
      };
    });
  }

  #tokenize(chatHistory: HistoryItem[], ...following: unknown[]): Token[] {
    const {contextText} = this.#wrapper.generateContextState({chatHistory});
    return this.engine.library.LlamaText(contextText, ...following).tokenize(this.engine.weights.tokenizer);
  }

  /** Reads the prompt, taking the start that all sessions share from the disk. Returns how much needed no reading. */
  async #readPrompt(sequence: Sequence, prompt: Token[]): Promise<number> {
    const {messages, guidance} = this.request;
    if (!guidance) return this.#read(sequence, prompt);
    const anyPrompt = [...messages.slice(0, guidance.sharedMessages), {role: 'user', content: '\u241E'} as const];
    const shared = prompt.slice(
      0,
      sharedLength(prompt, this.#tokenize(historyOf({...this.request, messages: anyPrompt}))),
    );
    if (await this.engine.prefixes.restore(sequence, shared)) return this.#read(sequence, prompt);
    const reused = await this.#read(sequence, prompt.slice(0, shared.length + 1));
    await this.engine.prefixes.save(sequence, shared);
    await this.#read(sequence, prompt);
    return reused;
  }

  /** Evaluates all but the last token, which generation starts from. Returns how many were there already. */
  async #read(sequence: Sequence, tokens: Token[]): Promise<number> {
    const body = tokens.slice(0, -1);
    await sequence.adaptStateToTokens(body, false);
    const reused = sequence.nextTokenIndex;
    for (let start = reused; start < body.length; start += READ_AT_ONCE) {
      this.options.signal.throwIfAborted();
      await sequence.evaluateWithoutGeneratingNewTokens(body.slice(start, start + READ_AT_ONCE));
    }
    return reused;
  }

  async #answer(sequence: Sequence, maxTokens: number): Promise<Pick<ModelReply, 'message' | 'finish'>> {
    const {responseSchema, guidance} = this.request;
    const tools = this.request.tools.filter(({name}) => guidance?.callable.includes(name) ?? true);
    const call = async (history: HistoryItem[], tool: ToolSpec) => {
      const toolCall = await this.#completeCall(sequence, history, tool, maxTokens);
      const finish: ModelReply['finish'] = toolCall.malformed ? 'length' : 'tool_calls';
      return {message: {role: 'assistant' as const, content: '', toolCalls: [toolCall]}, finish};
    };
    if (guidance?.mustCall && tools.length > 0) return call(this.#history, await this.#chooseTool(sequence, tools));
    if (tools.length > 0 || !responseSchema) {
      // Without parameters the library stops at a call's name, and leaves the arguments to our grammar.
      const functions = Object.fromEntries(tools.map(({name}) => [name, {}]));
      const calling = tools.length > 0 ? {functions, maxParallelFunctionCalls: 1} : {tokenBias: this.#banOnCalls()};
      const {response, message, finish} = await this.#pass(sequence, {...calling, maxTokens});
      const tool = tools.find(({name}) => name === response.functionCalls?.[0]?.functionName);
      if (tool) {
        const called = await call(this.#historyWith(response), tool);
        return {...called, message: {...called.message, ...message}};
      }
      if (!responseSchema) return {message, finish};
      // A grammar would have ruled out calls, so it applies only now that the model has chosen to answer.
      this.options.onEvent({type: 'reset'});
    }
    const grammar = await this.engine.llama.createGrammar({grammar: grammarForAnswer(responseSchema)});
    const {message, finish} = await this.#pass(sequence, {grammar, maxTokens});
    return {message, finish};
  }

  async #pass(sequence: Sequence, limits: Pick<ChatOptions, 'maxTokens'> & Partial<ChatOptions>) {
    const {signal, onEvent} = this.options;
    const chat = new this.engine.library.LlamaChat({contextSequence: sequence, chatWrapper: this.#wrapper});
    const looping = new AbortController();
    let reasoning = '';
    let written = '';
    try {
      const response = await chat.generateResponse(this.#history, {
        ...this.#sampling,
        ...limits,
        // A penalty on repeats would corrupt the paths and code that an agent has to copy.
        repeatPenalty: false,
        signal: AbortSignal.any([signal, looping.signal]),
        stopOnAbortSignal: true,
        onResponseChunk: ({type, text, tokens}) => {
          written += text;
          if (this.request.guidance && isLooping(written)) looping.abort();
          if (type === 'segment') {
            reasoning += text;
            this.#usage.reasoningTokens += tokens.length;
          }
          if (text) onEvent({type: type === 'segment' ? 'reasoning' : 'text', text});
        },
      });
      signal.throwIfAborted();
      const isCutOff = looping.signal.aborted || response.metadata.stopReason === 'maxTokens';
      const message = {role: 'assistant' as const, content: response.response, ...(reasoning && {reasoning})};
      return {response, message, finish: isCutOff ? 'length' : 'stop'} as const;
    } finally {
      chat.dispose();
    }
  }

  /** A model that was shown tools, and must answer now, would otherwise write its call as text. */
  #banOnCalls(): unknown {
    const {library, weights} = this.engine;
    const tag = weights.tokenize(CALL_TAG, true);
    if (this.request.tools.length === 0 || tag.length !== 1) return undefined;
    return new library.TokenBias(weights.tokenizer).set(tag, 'never');
  }

  #historyWith(said: ChatResponse): HistoryItem[] {
    return this.#history.map((item, index, all) =>
      item.type === 'model' && index === all.length - 1
        ? {...item, response: [...item.response, ...said.fullResponse]}
        : item,
    );
  }

  /** The prompt up to where the name of a tool belongs, and then `following`. */
  #openCall(history: HistoryItem[], ...following: unknown[]): Token[] {
    const {call, parallelism} = this.#wrapper.settings.functions;
    const prompt = this.#tokenize(history, parallelism?.call?.sectionPrefix ?? '', call.prefix, ...following);
    // Most tokenizers join a space to what follows it, so the model must write that space itself.
    if (this.engine.weights.detokenize(prompt.slice(-1), false, prompt.slice(-4, -1)) === ' ') prompt.pop();
    return prompt;
  }

  /** Yields all that the model has written after the prompt so far, once for each token that the grammar lets it add. */
  async *#write(sequence: Sequence, prompt: Token[], rules: string): AsyncGenerator<string> {
    const {library, llama, weights} = this.engine;
    const grammar = await llama.createGrammar({grammar: rules});
    const grammarEvaluationState = new library.LlamaGrammarEvaluationState({model: weights, grammar});
    await this.#read(sequence, prompt);
    const tokens: Token[] = [];
    for await (const token of sequence.evaluate(prompt.slice(-1), {...this.#sampling, grammarEvaluationState})) {
      this.options.signal.throwIfAborted();
      tokens.push(token);
      yield weights.detokenize(tokens, false, prompt.slice(-4)).trim();
    }
  }

  async #chooseTool(sequence: Sequence, tools: ToolSpec[]): Promise<ToolSpec> {
    const rules = `root ::= " "? (${tools.map(({name}) => JSON.stringify(name)).join(' | ')})\n`;
    let written = '';
    for await (written of this.#write(sequence, this.#openCall(this.#history), rules)) {
      if (tools.filter(({name}) => name.startsWith(written)).length === 1) break;
    }
    return (tools.find(({name}) => name === written) ?? tools.find(({name}) => name.startsWith(written))) as ToolSpec;
  }

  async #completeCall(
    sequence: Sequence,
    history: HistoryItem[],
    tool: ToolSpec,
    maxTokens: number,
  ): Promise<ToolCall> {
    const {name, parameters} = tool;
    const prompt = this.#openCall(history, name, this.#wrapper.settings.functions.call.paramsPrefix);
    let room = Math.min(maxTokens, sequence.contextSize - prompt.length - 2);
    const id = `call_${randomUUID().replaceAll('-', '').slice(0, 24)}`;
    let raw = '';
    if (room > 0) {
      for await (raw of this.#write(sequence, prompt, grammarForCall(parameters))) {
        const complete = completeArguments(raw);
        if (complete) return {id, name, arguments: complete};
        if (--room === 0 || (this.request.guidance && isLooping(raw))) break;
      }
    }
    return {id, name, arguments: '{}', malformed: {reason: 'cut_off', raw}};
  }
}

/** A small model that has repeated a few words for this long goes on to the end of its window. */
const isLooping = (text: string) => text.length >= 400 && text.slice(-400, -1).includes(text.slice(-300));
