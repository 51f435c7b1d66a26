import {argumentPieces, type Json, textOf, type Wire} from './wire.ts';

/** An output item's events: its start, its deltas, and its final form. */
const streamed = (start: Json, deltaType: string, deltas: string[], end: Json) => (output_index: number) => [
  {type: 'response.output_item.added', output_index, item: start},
  ...deltas.map((delta) => ({type: `response.${deltaType}.delta`, output_index, delta})),
  {type: 'response.output_item.done', output_index, item: {...start, ...end}},
];

export const responsesWire: Wire = {
  frames({text = [], reasoning, calls = [], cutOff, usage = {input: 100, output: 10}}, callPrefix) {
    const pieces = [text].flat();
    const items = [
      reasoning &&
        streamed({type: 'reasoning', id: `rs_${callPrefix}`, summary: []}, 'reasoning_summary_text', [reasoning], {
          summary: [{type: 'summary_text', text: reasoning}],
          encrypted_content: `sealed:${reasoning}`,
        }),
      pieces.length > 0 &&
        streamed({type: 'message', id: `msg_${callPrefix}`, role: 'assistant', content: []}, 'output_text', pieces, {
          content: [{type: 'output_text', text: pieces.join(''), annotations: []}],
          phase: calls.length > 0 ? 'commentary' : 'final_answer',
        }),
      ...calls.map(({name, args, id}, index) =>
        streamed(
          {type: 'function_call', id: `fc_${index}`, call_id: id ?? `${callPrefix}_${index}`, name, arguments: ''},
          'function_call_arguments',
          argumentPieces(args),
          {arguments: argumentPieces(args).join('')},
        ),
      ),
    ].filter((item) => typeof item === 'function');
    const status = cutOff ? 'incomplete' : 'completed';
    const response = {
      id: `resp_${callPrefix}`,
      status,
      error: null,
      incomplete_details: cutOff ? {reason: 'max_output_tokens'} : null,
      usage: {input_tokens: usage.input, output_tokens: usage.output, total_tokens: usage.input + usage.output},
    };
    return [
      {type: 'response.created', response: {status: 'in_progress', error: null}},
      ...items.flatMap((item, index) => item(index)),
      {type: `response.${status}`, response},
    ];
  },

  problem({input, store}) {
    const open = new Set<string>();
    for (const [index, item] of input.entries()) {
      if (item.id && !store) return `item ${item.id} is not stored`;
      if (item.type === 'function_call') open.add(item.call_id);
      if (item.type === 'function_call_output' && !open.delete(item.call_id)) return `${item.call_id} has no call`;
      const next = input[index + 1];
      if (item.type === 'reasoning' && (!next || next.role === 'user')) return 'an item lacks its following item';
    }
    return open.size > 0 ? `calls ${[...open]} have no result` : undefined;
  },

  toolResults: ({input}) =>
    input.filter((item: Json) => item.type === 'function_call_output').map((item: Json) => textOf(item.output)),
};
