import type {TokenCounts} from './results.ts';

export type JsonSchema = Record<string, unknown>;

export interface Image {
  mediaType: string;
  /** Base64. */
  data: string;
}

/** Text that goes with a prompt, such as a file that it names. */
export interface Attachment {
  name: string;
  text: string;
}

export interface ToolCall {
  /** Never empty, and unique within its session. */
  id: string;
  /** Never empty. */
  name: string;
  /** The text of a valid JSON object, so that any provider accepts it when it is replayed. */
  arguments: string;
  /** Set when the model's arguments were unusable: `arguments` is then `{}` and the call must not run. */
  malformed?: {reason: 'cut_off' | 'invalid_json'; raw: string};
}

export interface UserMessage {
  role: 'user';
  content: string;
  images?: Image[];
}

export interface AssistantMessage {
  role: 'assistant';
  content: string;
  reasoning?: string;
  toolCalls?: ToolCall[];
  /** Who wrote it. `replay` is sent back to this provider and to no other. */
  origin?: {provider: string; model: string};
  /** Signatures and other JSON that only the adapter that made it can read. */
  replay?: unknown;
}

export interface ToolMessage {
  role: 'tool';
  toolCallId: string;
  toolName: string;
  content: string;
  isError?: boolean;
  images?: Image[];
}

export type Message = UserMessage | AssistantMessage | ToolMessage;

/** What the model is told about a tool. */
export interface ToolSpec {
  name: string;
  description: string;
  parameters: JsonSchema;
}

export interface Usage {
  /** The whole prompt, cached tokens included. */
  inputTokens: number;
  /** The whole reply, reasoning included. */
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  reasoningTokens: number;
  /** The provider reported nothing, so the counts are guessed from lengths. */
  estimated: boolean;
}

export function noUsage(): Usage {
  return {
    inputTokens: 0,
    outputTokens: 0,
    cacheReadTokens: 0,
    cacheWriteTokens: 0,
    reasoningTokens: 0,
    estimated: false,
  };
}

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    cacheReadTokens: a.cacheReadTokens + b.cacheReadTokens,
    cacheWriteTokens: a.cacheWriteTokens + b.cacheWriteTokens,
    reasoningTokens: a.reasoningTokens + b.reasoningTokens,
    estimated: a.estimated || b.estimated,
  };
}

export function toTokenCounts(usage: Usage): TokenCounts {
  return {
    input_tokens: usage.inputTokens,
    output_tokens: usage.outputTokens,
    cache_read_tokens: usage.cacheReadTokens,
    cache_write_tokens: usage.cacheWriteTokens,
    reasoning_tokens: usage.reasoningTokens,
    total_tokens: usage.inputTokens + usage.outputTokens,
    estimated: usage.estimated,
  };
}

/** The result of a command that succeeded and printed nothing. */
export const SILENT_SUCCESS = '[exit code 0, no output]';
