// `hermes/testing`: a real Hermes in a temporary home, with a model that says what the test tells it to.
import {mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join, resolve} from 'node:path';
import {fileURLToPath} from 'node:url';
import {unlessAborted} from '../kit/promises.ts';
import type {ProviderDefinition} from '../kit/providers.ts';
import {HermesError} from '../protocol/errors.ts';
import {type Message, noUsage} from '../protocol/messages.ts';
import type {ModelRequest} from '../protocol/model.ts';
import {type Hermes, type HermesOptions, openHermes} from './index.ts';

/** A string is a plain answer. */
export type ScriptedReply = string | {text?: string; calls?: {name: string; args?: Record<string, unknown>}[]};

export interface ScriptedRequest extends ModelRequest {
  /** The text of each tool result in the conversation, oldest first. */
  toolResults: string[];
}

type Responder = (request: ScriptedRequest) => ScriptedReply | Promise<ScriptedReply>;

export interface TestOptions extends Omit<HermesOptions, 'home' | 'profile' | 'providers'> {
  /** The folder of a built plugin to link. */
  plugin?: string | URL | undefined;
  /** One for each request to the model in turn, or a function for all. */
  replies?: readonly (ScriptedReply | Responder)[] | Responder | undefined;
}

export interface TestHermes extends Hermes {
  /** Where its sessions work: an empty folder, unless the test named one. */
  readonly cwd: string;
  /** What the model has been sent. */
  readonly requests: ScriptedRequest[];
}

const SCRIPTED = 'scripted';

function scriptedProvider(
  replies: NonNullable<TestOptions['replies']>,
  requests: ScriptedRequest[],
): ProviderDefinition {
  const resultsIn = (messages: readonly Message[]) =>
    messages.flatMap(({role, content}) => (role === 'tool' ? [content] : []));
  return {
    name: SCRIPTED,
    open: () => ({
      provider: SCRIPTED,
      name: SCRIPTED,
      contextWindow: 200_000,
      price: {input: 0, output: 0},
      async generate(sent, {signal, onEvent}) {
        signal.throwIfAborted();
        const request = {...sent, messages: [...sent.messages], toolResults: resultsIn(sent.messages)};
        const number = requests.push(request);
        const next = typeof replies === 'function' ? replies : replies[number - 1];
        if (next === undefined) throw new HermesError('script_ended', `The script has no reply for request ${number}.`);
        const reply = typeof next === 'function' ? await unlessAborted(Promise.resolve(next(request)), signal) : next;
        const {text = '', calls = []} = typeof reply === 'string' ? {text: reply} : reply;
        if (text) onEvent({type: 'text', text});
        const toolCalls = calls.map(({name, args = {}}, index) => ({
          id: `call_${number}_${index}`,
          name,
          arguments: JSON.stringify(args),
        }));
        return {
          message: {role: 'assistant', content: text, ...(calls.length > 0 && {toolCalls})},
          finish: calls.length > 0 ? 'tool_calls' : 'stop',
          usage: noUsage(),
        };
      },
    }),
  };
}

function linkPlugin(home: string, plugin: string | URL): void {
  const root = resolve(plugin instanceof URL ? fileURLToPath(plugin) : plugin);
  const {name} = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  mkdirSync(join(home, 'node-plugins'));
  const list = {oclif: {schema: 1, plugins: [{type: 'link', name, root}]}};
  writeFileSync(join(home, 'node-plugins', 'package.json'), JSON.stringify(list));
}

/** Rejects when the plugin does not load. It sees none of the user's keys or settings, and `close` deletes its folders. */
export async function testHermes({plugin, replies = [], ...options}: TestOptions = {}): Promise<TestHermes> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'hermes-testing-')));
  const remove = () => rmSync(folder, {recursive: true, force: true, maxRetries: 3});
  const [home, work] = [join(folder, '.hermes'), join(folder, 'work')];
  const cwd = options.cwd ?? work;
  const requests: ScriptedRequest[] = [];
  let failures: string[] | undefined = [];
  let hermes: Hermes | undefined;
  const close = async () => hermes?.close().finally(remove) ?? remove();
  try {
    for (const path of [home, work]) mkdirSync(path);
    writeFileSync(join(home, 'config.yaml'), `model:\n  provider: ${SCRIPTED}\n  default: ${SCRIPTED}\n`);
    if (plugin) linkPlugin(home, plugin);
    hermes = await openHermes({
      ...options,
      home,
      cwd,
      env: {PATH: process.env.PATH, HOME: folder, ...options.env},
      providers: [scriptedProvider(replies, requests)],
      onNotice(notice) {
        if (failures && notice.code === 'plugin_failed') failures.push(notice.text);
        else if (options.onNotice) options.onNotice(notice);
        else process.emitWarning(notice.text, {type: 'HermesWarning', code: notice.code});
      },
    });
    if (failures.length > 0) throw new HermesError('plugin_failed', failures.join('\n'));
    failures = undefined;
    return Object.create(hermes, Object.getOwnPropertyDescriptors({cwd, requests, close}));
  } catch (error) {
    await close();
    throw error;
  }
}
