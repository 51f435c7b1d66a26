import type {Client, Message, SessionHandle} from 'hermes/kit';
import {type Method, openSession, optionalText, refuseForeign, text} from './call.ts';

/** Options of the handle that the wire does not offer. */
const NOT_ON_THE_WIRE = {resume: undefined, tools: undefined, title: undefined};

/** A title or the start of an id names a saved session too, so the owner is checked after the look-up. */
async function findSaved(reference: string, client: Client) {
  const info = await client.saved.find(reference, {source: 'gateway'});
  refuseForeign(info.id, client);
  return info;
}

function wireMessage(message: Message) {
  const {role, content: text} = message;
  if (role === 'tool') return {role, text, name: message.toolName, tool_id: message.toolCallId};
  return role === 'user' ? {role, text} : {role, text, tool_calls: message.toolCalls};
}

const opened = ({id, state}: SessionHandle) => ({session_id: id, info: state});

export const sessionMethods: Record<string, Method> = {
  async 'session.create'(params, {client}) {
    return opened(await client.session({...params, ...NOT_ON_THE_WIRE, title: optionalText(params, 'title')}));
  },
  async 'session.resume'(params, {client}) {
    const session = await client.session({...params, ...NOT_ON_THE_WIRE, resume: text(params, 'session_id')});
    const messages = (await session.transcript()).map(wireMessage);
    return {...opened(session), message_count: messages.length, messages};
  },
  async 'session.branch'(params, {client}) {
    const parent = openSession(params, client);
    return {...opened(await parent.branch({title: optionalText(params, 'name')})), parent: parent.id};
  },
  async 'session.close'(params, {client}) {
    await openSession(params, client).close();
    return {closed: true};
  },

  async 'session.interrupt'(params, {client}) {
    return {status: (await openSession(params, client).interrupt()) ? 'interrupted' : 'idle'};
  },
  async 'session.steer'(params, {client}) {
    const accepted = await openSession(params, client).steer(text(params, 'text'));
    return {status: accepted ? 'queued' : 'rejected', text: params.text};
  },
  async 'session.compress'(params, {client}) {
    const focus = optionalText(params, 'focus_topic');
    const {compressed, tokens_before, tokens_after} = await openSession(params, client).compress(focus);
    return {status: compressed ? 'compressed' : 'unchanged', before_tokens: tokens_before, after_tokens: tokens_after};
  },
  async 'session.usage'(params, {client}) {
    const {tokens, api_calls, ...rest} = await openSession(params, client).usage();
    return {
      calls: api_calls,
      input: tokens.input_tokens,
      output: tokens.output_tokens,
      total: tokens.total_tokens,
      ...rest,
    };
  },

  async 'session.list'(params, {client}) {
    return {
      sessions: (await client.saved.list(params))
        .filter(({id}) => !client.isForeign(id))
        .map((info) => ({...info, started_at: Date.parse(info.created_at) / 1000})),
    };
  },
  async 'session.search'(params, {client}) {
    const hits = await client.saved.search(text(params, 'query'), params);
    return {hits: hits.filter(({id}) => !client.isForeign(id))};
  },
  'session.find': (params, {client}) => findSaved(text(params, 'reference'), client),
  async 'session.history'(params, {client}) {
    const {id} = await findSaved(text(params, 'session_id'), client);
    const messages = (await client.saved.transcript(id)).map(wireMessage);
    return {count: messages.length, messages};
  },
  async 'session.title'(params, {client}) {
    const title = optionalText(params, 'title');
    const info = await findSaved(text(params, 'session_id'), client);
    return title === undefined ? info : client.saved.rename(info.id, title);
  },
  async 'session.delete'(params, {client}) {
    await client.saved.delete((await findSaved(text(params, 'session_id'), client)).id);
    return {deleted: true};
  },
};
