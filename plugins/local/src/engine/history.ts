import type {Message, ModelRequest} from 'hermes/kit';
import type {HistoryItem} from './llama.ts';

const withImageNote = (message: Message) =>
  'images' in message && message.images?.length
    ? `${message.content}\n[An image was attached, which this model cannot see.]`
    : message.content;

/** The conversation as node-llama-cpp takes it: a model's turn holds its calls and their results, and ends the list. */
export function historyOf({system, messages}: ModelRequest): HistoryItem[] {
  const results = new Map(
    messages.flatMap((message) => (message.role === 'tool' ? [[message.toolCallId, message]] : [])),
  );
  const history: HistoryItem[] = system ? [{type: 'system', text: system}] : [];
  const modelTurn = () => {
    const last = history.at(-1);
    if (last?.type === 'model') return last.response;
    history.push({type: 'model', response: []});
    return modelTurn();
  };

  for (const message of messages) {
    if (message.role === 'user') history.push({type: 'user', text: withImageNote(message)});
    if (message.role !== 'assistant') continue;
    if (message.content) modelTurn().push(message.content);
    for (const [index, call] of (message.toolCalls ?? []).entries()) {
      const result = results.get(call.id);
      modelTurn().push({
        type: 'functionCall',
        name: call.name,
        params: JSON.parse(call.arguments),
        result: result ? withImageNote(result) : '',
        startsNewChunk: index === 0,
      });
    }
  }
  modelTurn();
  return history;
}
