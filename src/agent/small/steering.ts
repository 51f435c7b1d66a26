import {type Message, SILENT_SUCCESS, type ToolCall} from '../../protocol/messages.ts';
import type {Guidance} from '../../protocol/model.ts';
import type {Need} from './triage.ts';

export interface Turn {
  need: Need | undefined;
  prompt: string;
  /** All that has followed the prompt. */
  messages: readonly Message[];
  wasDenied: boolean;
}

/** After more errors than this, the model may give up. */
const FORCED_RETRIES = 2;

interface Step {
  tool: string;
  failed: boolean;
  /** The same call has had the same result before in this turn. */
  isRepeat: boolean;
}

/** A polite request is a question only in form. */
const isQuestion = (prompt: string) =>
  /[?？]\s*$/.test(prompt) && !/\b((can|could|will|would) you|please)\b/i.test(prompt);

function stepsIn(prompt: string, messages: readonly Message[]): Step[] {
  const calls = new Map<string, ToolCall>();
  const seen = new Set<string>();
  return messages.flatMap((message) => {
    if (message.role === 'assistant') for (const call of message.toolCalls ?? []) calls.set(call.id, call);
    if (message.role !== 'tool') return [];
    const {toolName: tool, toolCallId, content, isError = false} = message;
    const signature = JSON.stringify([tool, calls.get(toolCallId)?.arguments, content]);
    const isRepeat = seen.has(signature);
    seen.add(signature);
    // Asked a question, and shown nothing, a small model invents the answer.
    return [{tool, failed: isError || (content === SILENT_SUCCESS && isQuestion(prompt)), isRepeat}];
  });
}

/** What the next reply may do. Left to itself, a small model gives advice instead of working, gives up, or loops. */
export function steer(
  tools: readonly string[],
  {need, prompt, messages, wasDenied}: Turn,
): Pick<Guidance, 'callable' | 'mustCall'> {
  const answer = {callable: [], mustCall: false};
  if (messages.length === 0) return need === 'list' ? answer : {callable: tools, mustCall: need === 'work'};
  const steps = stepsIn(prompt, messages);
  const last = steps.at(-1);
  // A call that is forced after a denial could only be a way around it.
  if (!last || wasDenied || messages.at(-1)?.role !== 'tool') return {callable: tools, mustCall: false};
  if (!last.isRepeat) {
    return {callable: tools, mustCall: last.failed && steps.filter(({failed}) => failed).length <= FORCED_RETRIES};
  }
  if (!last.failed || steps.filter(({isRepeat}) => isRepeat).length > 1) return answer;
  const others = tools.filter((name) => name !== last.tool);
  return {callable: others, mustCall: others.length > 0};
}
