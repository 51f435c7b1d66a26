import {randomUUID} from 'node:crypto';
import {setImmediate} from 'node:timers/promises';
import {type Params, type SlashCommandInfo, UsageError} from 'hermes/kit';
import {oneLine} from 'hermes/shared';
import {type Client, type Method, optionalText, text} from './call.ts';
import {type Fields, isFields} from './peer.ts';
import {sessionMethods} from './session-methods.ts';

/** Starts a run, and waits only for the refusals that come at once, such as for a busy session. */
async function submit(params: Fields, {api, report}: Client) {
  const request_id = optionalText(params, 'request_id') ?? randomUUID();
  const run = api.runtime.request('prompt.submit', {...params, request_id} as Params<'prompt.submit'>);
  await Promise.race([run, setImmediate()]);
  run.catch((error) => report(error, {session_id: params.session_id, request_id}));
  return {status: 'streaming', request_id};
}

async function runCommand(params: Fields, line: string, {sessions}: Client) {
  const typed = `/${line.trim().replace(/^\//, '')}`;
  const from = text(params, 'session_id');
  const {handled, text: output = '', session_id = from, ...rest} = await sessions.dispatch(from, typed);
  if (handled) return {output, session_id, ...rest};
  throw new UsageError('unknown_command', `The gateway has no command ${oneLine(typed.split(/\s/)[0] ?? '', 60)}.`, {
    suggestion: 'commands.catalog lists those that it has.',
  });
}

function catalogOf(commands: SlashCommandInfo[]) {
  const pairs = (some: SlashCommandInfo[]) => some.map(({name, description}) => [`/${name}`, description]);
  return {
    commands,
    pairs: pairs(commands),
    categories: [...new Set(commands.map(({category}) => category))].map((name) => ({
      name,
      pairs: pairs(commands.filter(({category}) => category === name)),
    })),
    canon: Object.fromEntries(
      commands.flatMap(({name, aliases = []}) => [name, ...aliases].map((alias) => [`/${alias}`, `/${name}`])),
    ),
    sub: Object.fromEntries(
      commands.flatMap(({name, subcommands}) => (subcommands ? [[`/${name}`, subcommands]] : [])),
    ),
  };
}

const METHODS: Record<string, Method> = {
  ...sessionMethods,
  'prompt.submit': submit,

  async 'commands.catalog'(params, {api}) {
    return catalogOf((await api.runtime.request('commands.catalog', {...params, client: {}})).commands);
  },
  async 'command.dispatch'(params, client) {
    const line = `${text(params, 'name')} ${optionalText(params, 'arg') ?? ''}`;
    const {prompt, ...result} = await runCommand(params, line, client);
    return {type: prompt === undefined ? 'exec' : 'send', message: prompt, ...result};
  },
  async 'slash.exec'(params, client) {
    const {prompt, attachments, images, ...result} = await runCommand(params, text(params, 'command'), client);
    if (prompt === undefined) return result;
    return {...result, ...(await submit({session_id: result.session_id, text: prompt, attachments, images}, client))};
  },

  async 'config.set'(params, {api}) {
    if (params.session_id !== undefined) {
      throw new UsageError('invalid_params', 'config.set changes the whole profile, so it takes no session_id.', {
        suggestion: 'Use session.configure to change one session.',
      });
    }
    const value = typeof params.value === 'string' ? params.value : JSON.stringify(params.value);
    return api.runtime.request('config.set', {key: text(params, 'key'), value, force: params.force === true});
  },

  // Through this method, one client could answer another's questions.
  async 'question.answer'() {
    throw new UsageError('unknown_method', 'A question is answered by replying to its request.');
  },
};

/** Any method without an entry above goes to the runtime as it is, a plugin's included. */
export async function callMethod(client: Client, method: string, params: unknown): Promise<unknown> {
  const fields = isFields(params) ? params : {};
  for (const id of [fields.session_id, fields.parent_session_id, fields.follows_session_id]) {
    if (typeof id === 'string') client.sessions.requireNotForeign(id);
  }
  const handle = Object.hasOwn(METHODS, method) ? METHODS[method] : undefined;
  if (!handle) return client.api.runtime.request(method, params);
  if (!isFields(params)) throw new UsageError('invalid_params', `${method} takes its parameters by name.`);
  return handle(params, client);
}
