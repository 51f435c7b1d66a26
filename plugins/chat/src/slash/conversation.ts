import {mkdirSync, writeFileSync} from 'node:fs';
import {dirname, resolve} from 'node:path';
import {HermesError, type Message, type Results} from 'hermes/kit';
import {errorCode, errorMessage, expandHome, mapStrings, oneLine} from 'hermes/shared';
import type {Handler} from './catalog.ts';
import {requireArgument} from './format.ts';

export const NOTHING_YET = 'Nothing has been said in this session yet.';

export const tookBack = (text: string) => `Took back "${oneLine(text, 50)}". Changes to files stay.`;

/** The conversation with each prompt as the user wrote it, without attachments and what plugins added. */
export const asTyped = ({messages, prompts}: Results['session.history']): Message[] =>
  messages.map((message, index) => ({...message, content: prompts[index] ?? message.content}));

function toMarkdown(messages: readonly Message[]): string {
  const parts = messages.flatMap((message) => {
    if (message.role === 'tool') return [];
    if (message.role === 'user') return ['## You', message.content];
    const calls = message.toolCalls?.map((call) => `- ${call.name} ${oneLine(call.arguments, 200)}`);
    return ['## Hermes', message.content, calls?.join('\n')];
  });
  return parts.filter(Boolean).join('\n\n');
}

export const conversationHandlers: Record<string, Handler> = {
  async history(_, {api, surface, session: {session_id}}) {
    const messages = asTyped(await api.runtime.request('session.history', {session_id}));
    if (messages.length === 0) return NOTHING_YET;
    return surface === 'cli' ? {action: {name: 'history', args: ''}} : toMarkdown(messages);
  },

  async save(file, {api, session}) {
    const {session_id, model, cwd} = session;
    const history = mapStrings(await api.runtime.request('session.history', {session_id}), api.mask);
    const {messages} = history;
    if (messages.length === 0) return NOTHING_YET;
    const path = resolve(cwd, expandHome(file || `hermes-${session_id}-${messages.length}.md`));
    const text = /\.json$/i.test(path)
      ? JSON.stringify({session_id, model, messages}, null, 2)
      : toMarkdown(asTyped(history));
    try {
      mkdirSync(dirname(path), {recursive: true});
      writeFileSync(path, `${text}\n`, {flag: 'wx'});
    } catch (error) {
      const reason = errorCode(error) === 'EEXIST' ? 'it exists already' : errorMessage(error);
      throw new HermesError('unwritable_file', `Cannot write ${path}: ${reason}.`, {suggestion: 'Name another file.'});
    }
    return `Saved to ${path}`;
  },

  async retry(_, {api, surface, session: {session_id}}) {
    if (surface === 'cli') return {action: {name: 'retry', args: ''}};
    const {undone} = await api.runtime.request('session.undo', {session_id});
    if (!undone) return NOTHING_YET;
    return {prompt: undone.text, images: undone.message.images, attachments: undone.attachments};
  },

  async undo(_, {api, surface, session: {session_id}}) {
    if (surface === 'cli') return {action: {name: 'undo', args: ''}};
    const {undone} = await api.runtime.request('session.undo', {session_id});
    return undone ? tookBack(undone.text) : NOTHING_YET;
  },

  async steer(args, {api, session: {session_id}}) {
    const text = requireArgument(args, '/steer TEXT');
    const {accepted} = await api.runtime.request('session.steer', {session_id, text});
    return accepted ? 'The agent reads this before its next step.' : {prompt: text};
  },
};
