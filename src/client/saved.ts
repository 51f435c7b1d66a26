import type {SavedSessions} from '../kit/client.ts';
import type {Runtime} from '../protocol/runtime.ts';

export function savedSessions({request}: Runtime): SavedSessions {
  return {
    find: (reference, options) => request('session.find', {...options, reference}),
    list: async (filter = {}) => (await request('session.list', filter)).sessions,
    search: async (query, filter) => (await request('session.search', {...filter, query})).hits,
    async transcript(session_id) {
      const {messages, prompts} = await request('session.history', {session_id});
      return messages.map((message, index) => ({...message, content: prompts[index] ?? message.content}));
    },
    rename: (session_id, title) => request('session.title', {session_id, title}),
    delete: async (session_id) => void (await request('session.delete', {session_id})),
  };
}
