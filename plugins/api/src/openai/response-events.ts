import {isOver, type RunEvent, type RunRecord} from '../runs/record.ts';
import {frame} from '../runs/streams.ts';
import {OWN_MODEL} from './models.ts';
import {isFinal, secondsOf, textReader} from './replies.ts';

const STATUSES = {
  queued: 'queued',
  running: 'in_progress',
  tool_calling: 'in_progress',
  completed: 'completed',
  failed: 'failed',
  aborted: 'cancelled',
};

const partOf = (text: string) => ({type: 'output_text', text, annotations: []});

function itemOf({runId, status}: RunRecord, text: string) {
  const state = status === 'completed' ? 'completed' : 'incomplete';
  return {id: runId.replace('resp', 'msg'), type: 'message', role: 'assistant', status: state, content: [partOf(text)]};
}

export function presentResponse(record: RunRecord, text = record.output) {
  const {runId, status, error, usage} = record;
  return {
    id: runId,
    object: 'response',
    created_at: secondsOf(record),
    model: record.model ?? OWN_MODEL,
    status: STATUSES[status],
    error: status === 'failed' ? error : null,
    incomplete_details: null,
    output: isOver(record) && text ? [itemOf(record, text)] : [],
    usage,
    parallel_tool_calls: true,
    tool_choice: 'auto',
    tools: [],
  };
}

/** All that a run says is one message. */
export function responseEvents(record: RunRecord, isJson: boolean) {
  let count = 0;
  let text = '';
  const readText = textReader(isJson);
  const send = (name: string, fields: object) =>
    frame({type: `response.${name}`, sequence_number: count++, ...fields}, `event: response.${name}`);
  const item = {...itemOf(record, ''), status: 'in_progress', content: []};
  const at = {item_id: item.id, output_index: 0, content_index: 0};
  const response = {...presentResponse(record, ''), status: 'in_progress'};
  return {
    opening:
      send('created', {response}) +
      send('in_progress', {response}) +
      send('output_item.added', {output_index: 0, item}) +
      send('content_part.added', {...at, part: partOf('')}),
    render(event: RunEvent): string {
      const delta = readText(event);
      text += delta;
      const sent = delta && send('output_text.delta', {...at, delta, logprobs: []});
      if (!isFinal(event)) return sent;
      return (
        sent +
        send('output_text.done', {...at, text, logprobs: []}) +
        send('content_part.done', {...at, part: partOf(text)}) +
        send('output_item.done', {output_index: 0, item: itemOf(record, text)}) +
        send(record.error ? 'failed' : 'completed', {response: presentResponse(record, text)})
      );
    },
  };
}
