import {randomUUID} from 'node:crypto';
import {setImmediate} from 'node:timers/promises';
import {type SlashCommandInfo, type SlashOutcome, UsageError} from 'hermes/kit';
import {isObject, oneLine} from 'hermes/shared';
import {type Caller, type Method, openSession, optionalText, refuseForeign, text} from './call.ts';
import {sessionMethods} from './session-methods.ts';

/** Waits only for the refusals that come at once, such as for a busy session. A later one becomes an event. */
async function streaming(run: Promise<unknown>, origin: {session_id: string; request_id: string}, {report}: Caller) {
  await Promise.race([run, setImmediate()]);
  run.catch((error) => report(error, origin));
  return {status: 'streaming', request_id: origin.request_id};
}

const slashed = (line: string) => `/${line.trim().replace(/^\//, '')}`;

function wireResult({handled, text: output = '', ...rest}: SlashOutcome, typed: string, session_id: string) {
  if (handled) return {output, ...rest, session_id};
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
  async 'prompt.submit'(params, caller) {
    const request_id = optionalText(params, 'request_id') ?? randomUUID();
    const prompt = {...params, text: text(params, 'text'), request_id};
    const session = openSession(params, caller.client);
    return streaming(session.prompt(prompt), {session_id: session.id, request_id}, caller);
  },

  async 'commands.catalog'(params, {runtime}) {
    return catalogOf((await runtime.request('commands.catalog', {...params, client: {}})).commands);
  },
  async 'command.dispatch'(params, {client}) {
    const typed = slashed(`${text(params, 'name')} ${optionalText(params, 'arg') ?? ''}`);
    const session = openSession(params, client);
    const {prompt, ...result} = wireResult(await session.command(typed, {submit: false}), typed, session.id);
    return {type: prompt === undefined ? 'exec' : 'send', message: prompt, ...result};
  },
  async 'slash.exec'(params, caller) {
    const typed = slashed(text(params, 'command'));
    const session = openSession(params, caller.client);
    const request_id = randomUUID();
    // The answer is due when the command has ended, which is before the run that it may start.
    const {outcome, run} = await new Promise<{outcome: SlashOutcome; run: Promise<SlashOutcome>}>((resolve, reject) => {
      const run = session.command({text: typed, request_id}, {onResult: (outcome) => resolve({outcome, run})});
      run.catch(reject);
    });
    const {prompt, attachments, images, ...result} = wireResult(outcome, typed, session.id);
    if (prompt === undefined) return result;
    // After an interrupt during the command, its prompt never starts, and no event would end the client's wait.
    if ((await Promise.race([run, setImmediate()]))?.response?.status === 'interrupted') return result;
    return {...result, ...(await streaming(run, {session_id: session.id, request_id}, caller))};
  },

  async 'config.set'(params, {runtime}) {
    if (params.session_id !== undefined) {
      throw new UsageError('invalid_params', 'config.set changes the whole profile, so it takes no session_id.', {
        suggestion: 'Use session.configure to change one session.',
      });
    }
    const value = typeof params.value === 'string' ? params.value : JSON.stringify(params.value);
    return runtime.request('config.set', {key: text(params, 'key'), value, force: params.force === true});
  },

  // Through this method, one client could answer another's questions.
  async 'question.answer'() {
    throw new UsageError('unknown_method', 'A question is answered by replying to its request.');
  },
};

/** Any method without an entry above goes to the runtime as it is, a plugin's included. */
export async function callMethod(caller: Caller, method: string, params: unknown): Promise<unknown> {
  const fields = isObject(params) ? params : {};
  for (const id of [fields.session_id, fields.parent_session_id, fields.follows_session_id]) {
    if (typeof id === 'string') refuseForeign(id, caller.client);
  }
  const handle = Object.hasOwn(METHODS, method) ? METHODS[method] : undefined;
  if (!handle) return caller.runtime.request(method, params);
  if (!isObject(params)) throw new UsageError('invalid_params', `${method} takes its parameters by name.`);
  return handle(params, caller);
}
