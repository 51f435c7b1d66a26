import type {Message, Params, SessionState} from 'hermes/kit';
import {type Client, type Method, optionalText, text} from './call.ts';
import type {Fields} from './peer.ts';

const idOf = (params: Fields) => ({session_id: text(params, 'session_id')});

/** A title or the start of an id names a saved session too, so the owner is checked after the look-up. */
async function findSaved(reference: string, {api, sessions}: Client) {
  const info = await api.runtime.request('session.find', {reference, source: 'gateway'});
  sessions.requireNotForeign(info.id);
  return info;
}

function wireMessage(message: Message) {
  const {role, content: text} = message;
  if (role === 'tool') return {role, text, name: message.toolName, tool_id: message.toolCallId};
  return role === 'user' ? {role, text} : {role, text, tool_calls: message.toolCalls};
}

async function messagesOf(session_id: string, {api}: Client) {
  const {messages, prompts} = await api.runtime.request('session.history', {session_id});
  return messages.map((message, index) => wireMessage({...message, content: prompts[index] ?? message.content}));
}

/** A session whose title is refused is closed again, since the client never learns its id. */
async function named(info: SessionState, title: string | undefined, {api, sessions}: Client) {
  const {session_id} = info;
  try {
    if (title) await api.runtime.request('session.title', {session_id, title});
  } catch (error) {
    await sessions.close(session_id);
    throw error;
  }
  return {session_id, info};
}

export const sessionMethods: Record<string, Method> = {
  async 'session.create'(params, client) {
    const title = optionalText(params, 'title');
    const source = params.parent_session_id === undefined ? 'gateway' : undefined;
    return named(await client.sessions.create({source, ...params}), title, client);
  },
  async 'session.resume'(params, client) {
    const info = await client.sessions.resume({...params, reference: text(params, 'session_id')});
    const messages = await messagesOf(info.session_id, client);
    return {session_id: info.session_id, info, message_count: messages.length, messages};
  },
  async 'session.branch'(params, client) {
    const title = optionalText(params, 'name');
    const parent = text(params, 'session_id');
    return {...(await named(await client.sessions.branch(parent), title, client)), parent};
  },
  'session.close': (params, {sessions}) => sessions.close(text(params, 'session_id')),

  async 'session.interrupt'(params, {api}) {
    const {interrupted} = await api.runtime.request('session.interrupt', idOf(params));
    return {status: interrupted ? 'interrupted' : 'idle'};
  },
  async 'session.steer'(params, {api}) {
    const {accepted} = await api.runtime.request('session.steer', params as Params<'session.steer'>);
    return {status: accepted ? 'queued' : 'rejected', text: params.text};
  },
  async 'session.compress'(params, {api}) {
    const focus = optionalText(params, 'focus_topic');
    const {compressed, tokens_before, tokens_after} = await api.runtime.request('session.compress', {
      ...idOf(params),
      focus,
    });
    return {status: compressed ? 'compressed' : 'unchanged', before_tokens: tokens_before, after_tokens: tokens_after};
  },
  async 'session.usage'(params, {api}) {
    const {tokens, api_calls, ...rest} = await api.runtime.request('session.usage', idOf(params));
    return {
      calls: api_calls,
      input: tokens.input_tokens,
      output: tokens.output_tokens,
      total: tokens.total_tokens,
      ...rest,
    };
  },

  async 'session.list'(params, {api, sessions}) {
    const saved = (await api.runtime.request('session.list', params)).sessions;
    return {
      sessions: saved
        .filter(({id}) => !sessions.isForeign(id))
        .map((info) => ({...info, started_at: Date.parse(info.created_at) / 1000})),
    };
  },
  async 'session.search'(params, {api, sessions}) {
    const {hits} = await api.runtime.request('session.search', params as Params<'session.search'>);
    return {hits: hits.filter(({id}) => !sessions.isForeign(id))};
  },
  'session.find': (params, client) => findSaved(text(params, 'reference'), client),
  async 'session.history'(params, client) {
    const messages = await messagesOf((await findSaved(text(params, 'session_id'), client)).id, client);
    return {count: messages.length, messages};
  },
  async 'session.title'(params, client) {
    const title = optionalText(params, 'title');
    const info = await findSaved(text(params, 'session_id'), client);
    return title === undefined ? info : client.api.runtime.request('session.title', {session_id: info.id, title});
  },
  async 'session.delete'(params, client) {
    const {id} = await findSaved(text(params, 'session_id'), client);
    return client.api.runtime.request('session.delete', {session_id: id});
  },
};
