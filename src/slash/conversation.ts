import {mkdirSync, writeFileSync} from 'node:fs';
import {dirname, resolve} from 'node:path';
import {expandHome} from '../kit/files.ts';
import {NOTHING_YET, requireArgument, tookBack} from '../kit/slash-text.ts';
import {mapStrings, oneLine} from '../kit/text.ts';
import {errorCode, errorMessage, HermesError} from '../protocol/errors.ts';
import type {Message} from '../protocol/messages.ts';
import {type Handler, leaveToClient} from './handler.ts';

function toMarkdown(messages: readonly Message[]): string {
  const parts = messages.flatMap((message) => {
    if (message.role === 'tool') return [];
    if (message.role === 'user') return ['## You', message.content];
    const calls = message.toolCalls?.map((call) => `- ${call.name} ${oneLine(call.arguments, 200)}`);
    return ['## Hermes', message.content, calls?.join('\n')];
  });
  return parts.filter(Boolean).join('\n\n');
}

export const conversationHandlers = {
  async history(_, context) {
    const messages = await context.handle.transcript();
    if (messages.length === 0) return NOTHING_YET;
    return leaveToClient(context, 'history') ?? toMarkdown(messages);
  },

  async save(file, {api, session, handle}) {
    const {session_id, model, cwd} = session;
    const messages = mapStrings((await api.runtime.request('session.history', {session_id})).messages, api.mask);
    if (messages.length === 0) return NOTHING_YET;
    const path = resolve(cwd, expandHome(file || `hermes-${session_id}-${messages.length}.md`));
    const text = /\.json$/i.test(path)
      ? JSON.stringify({session_id, model, messages}, null, 2)
      : toMarkdown(mapStrings(await handle.transcript(), api.mask));
    try {
      mkdirSync(dirname(path), {recursive: true});
      writeFileSync(path, `${text}\n`, {flag: 'wx'});
    } catch (error) {
      const reason = errorCode(error) === 'EEXIST' ? 'it exists already' : errorMessage(error);
      throw new HermesError('unwritable_file', `Cannot write ${path}: ${reason}.`, {suggestion: 'Name another file.'});
    }
    return `Saved to ${path}`;
  },

  async retry(_, context) {
    const left = leaveToClient(context, 'retry');
    if (left) return left;
    const undone = await context.handle.undo();
    if (!undone) return NOTHING_YET;
    return {prompt: undone.text, images: undone.message.images, attachments: undone.attachments};
  },

  async undo(_, context) {
    const left = leaveToClient(context, 'undo');
    if (left) return left;
    const undone = await context.handle.undo();
    return undone ? tookBack(undone.text) : NOTHING_YET;
  },

  async steer(args, {handle}) {
    const text = requireArgument(args, '/steer TEXT');
    return (await handle.steer(text)) ? 'The agent reads this before its next step.' : {prompt: text};
  },

  async compress(focus, {handle}) {
    const {compressed} = await handle.compress(focus || undefined);
    return compressed ? undefined : 'There is too little to compress yet.';
  },
} satisfies Record<string, Handler>;
