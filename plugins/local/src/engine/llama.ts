// The part of node-llama-cpp's interface that is used here. The package itself is fetched on first use.

export type Token = number;

interface Disposable {
  dispose(): Promise<void>;
}

export interface Text {
  tokenize(tokenizer: unknown): Token[];
}

export interface FunctionCallItem {
  type: 'functionCall';
  name: string;
  params: unknown;
  result: unknown;
  startsNewChunk: boolean;
}

export type HistoryItem =
  {type: 'system' | 'user'; text: string} | {type: 'model'; response: (string | FunctionCallItem | Segment)[]};

export interface Segment {
  type: 'segment';
  text: string;
}

export type Functions = Record<string, {description?: string; params?: unknown}>;

export interface ChatWrapper {
  settings: {
    functions: {
      call: {prefix: unknown; paramsPrefix: unknown};
      parallelism?: {call?: {sectionPrefix?: unknown}};
    };
  };
  generateContextState(options: {
    chatHistory: HistoryItem[];
    availableFunctions?: Functions | undefined;
    documentFunctionParams?: boolean;
  }): {contextText: Text; stopGenerationTriggers?: Text[]};
}

export interface Sampling {
  temperature: number;
  topK: number;
  topP: number;
}

export interface Sequence {
  readonly contextSize: number;
  readonly nextTokenIndex: number;
  readonly contextTokens: Token[];
  readonly tokenMeter: {usedOutputTokens: number};
  /** Keeps as much of the evaluated state as `tokens` starts with. */
  adaptStateToTokens(tokens: Token[], allowShift: boolean): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: Token[]): Promise<void>;
  evaluate(tokens: Token[], options: Sampling & {grammarEvaluationState: unknown}): AsyncIterable<Token>;
  clearHistory(): Promise<void>;
  saveStateToFile(path: string): Promise<unknown>;
  loadStateFromFile(path: string, options: {acceptRisk: true}): Promise<void>;
}

export interface Context extends Disposable {
  getSequence(): Sequence;
}

export interface Weights extends Disposable {
  readonly trainContextSize: number;
  readonly tokenizer: unknown;
  readonly fileInfo: {metadata: {tokenizer: {chat_template?: string; ggml: {model: string; tokens: string[]}}}};
  tokenize(text: string, specialTokens: boolean): Token[];
  detokenize(tokens: Token[], specialTokens?: boolean, lastTokens?: Token[]): string;
  getTokenAttributes(token: Token): {normal: boolean; userDefined: boolean};
  createContext(options: {contextSize: number; threads: number; batchSize: number}): Promise<Context>;
}

export interface Llama extends Disposable {
  readonly cpuMathCores: number;
  loadModel(options: {modelPath: string; gpuLayers: unknown; useMmap: boolean}): Promise<Weights>;
  createGrammar(options: {grammar: string}): Promise<unknown>;
}

export interface ChatOptions extends Sampling {
  functions?: Functions;
  maxParallelFunctionCalls?: number;
  grammar?: unknown;
  tokenBias?: unknown;
  maxTokens: number;
  repeatPenalty: false;
  signal: AbortSignal;
  stopOnAbortSignal: true;
  onResponseChunk(chunk: {type: 'segment' | undefined; text: string; tokens: Token[]}): void;
}

export interface ChatResponse {
  response: string;
  fullResponse: (string | Segment)[];
  functionCalls?: {functionName: string}[];
  metadata: {stopReason: string};
}

export interface Library {
  GgufInsights: {prototype: Record<`estimate${'Model' | 'Context'}ResourceRequirements${'' | 'V2'}`, unknown>};
  getLlama(options: Record<string, unknown>): Promise<Llama>;
  resolveChatWrapper(weights: Weights, options: Record<string, unknown>): ChatWrapper;
  LlamaText(...parts: unknown[]): Text;
  /** Text in which the model's control tokens count as such. In a plain string they are only text. */
  SpecialTokensText: new (
    text: string,
  ) => unknown;
  ChatWrapper: new () => ChatWrapper;
  TokenBias: new (tokenizer: unknown) => {set(tokens: Token[], bias: 'never'): unknown};
  /** JSON with the spaces that Python writes, which is what models were trained on. */
  jsonDumps(value: unknown): string;
  LlamaGrammarEvaluationState: new (options: {model: Weights; grammar: unknown}) => unknown;
  LlamaChat: new (options: {
    contextSequence: Sequence;
    chatWrapper: ChatWrapper;
  }) => {generateResponse(history: HistoryItem[], options: ChatOptions): Promise<ChatResponse>; dispose(): void};
}

/** The template engine that node-llama-cpp depends on. */
export interface Jinja {
  Template: new (source: string) => {render(values: Record<string, unknown>): string};
}
