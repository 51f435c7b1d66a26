import {type NamedModel, type PluginApi, type PluginSession, type SlashContext, UsageError} from 'hermes/kit';
import {unlistedWarning} from './catalog.ts';
import {EFFORTS} from './efforts.ts';
import {saveDefault} from './save.ts';

const qualifiedName = ({provider, model}: {provider: string; model: string}) => `${provider}/${model}`;

export async function model(api: PluginApi, args: string, context: SlashContext, provider?: string): Promise<string> {
  const {session, signal} = context;
  const words = args.split(/\s+/).filter(Boolean);
  const [typed, ...extra] = words.filter((word) => word !== '--global');
  const isGlobal = words.includes('--global');
  if (extra.length > 0 || typed?.startsWith('--'))
    throw new UsageError('usage', 'Use: /model [PROVIDER/MODEL] [--global]');
  // People in a group chat may choose for their own conversation, not for everyone's.
  if (isGlobal && !context.client.local) throw new UsageError('usage', '--global works only in the terminal.');

  const catalog = await api.service('model-catalog');
  let text = typed && provider ? `${provider}/${typed}` : typed;
  if (!text && session.interactive) {
    const {choices, problems} = await catalog.choices({provider, signal});
    for (const problem of problems) session.notice('warning', 'model_list', problem);
    if (choices.length > 0)
      text = await session.ask({kind: 'pick', title: 'Model', choices, current: qualifiedName(session)});
  }
  if (!text) return `The model is ${qualifiedName(session)}. To switch: /model ${provider ?? 'PROVIDER'}/MODEL`;

  const chosen = catalog.resolve(text, provider ?? session.provider);
  const lines = [await switchTo(api, session, chosen)];
  const unlisted = await unlistedWarning(catalog, chosen);
  if (unlisted) session.notice('warning', 'model_unlisted', unlisted);
  if (isGlobal) {
    const {notes} = await saveDefault(api.profile, catalog, chosen);
    lines.push('It is the default for new sessions too.', ...notes);
  }
  return lines.join(' ');
}

async function switchTo(api: PluginApi, session: PluginSession, {provider = session.provider, model}: NamedModel) {
  // The fast tier costs more, and was chosen at another model's price.
  const state = await api.runtime.request('session.configure', {
    session_id: session.session_id,
    provider,
    model,
    fast: false,
  });
  return `Switched to ${qualifiedName(state)}.${session.fast ? ' Fast mode is off.' : ''}`;
}

export async function provider(api: PluginApi, args: string, context: SlashContext): Promise<string> {
  const {session} = context;
  const catalog = await api.service('model-catalog');
  const ready = catalog.providers().filter(({isReady}) => isReady);
  const [typed, ...rest] = args.split(/\s+/);
  const choices = ready.map(({name, label}) => ({value: name, label}));
  const name =
    typed ||
    (choices.length > 0 && (await session.ask({kind: 'pick', title: 'Provider', choices, current: session.provider})));
  if (!name) return `The provider is ${session.provider}. Ready to use: ${ready.map(({name}) => name).join(', ')}.`;
  const {definition} = catalog.provider(name);
  // Says which key is missing before any model is offered.
  definition.address?.(api.profile);
  return model(api, rest.join(' '), context, definition.name);
}

export async function reasoning(api: PluginApi, args: string, {session}: SlashContext): Promise<string> {
  const current = session.reasoning_effort ?? 'default';
  const choices = EFFORTS.map((value) => ({value, label: value}));
  const effort = args.toLowerCase() || (await session.ask({kind: 'pick', title: 'Reasoning effort', choices, current}));
  if (!effort) return `The reasoning effort is ${current}. Choose from: ${EFFORTS.join(', ')}.`;
  if (![...EFFORTS, 'off'].includes(effort))
    throw new UsageError('invalid_effort', `"${args}" is not a reasoning effort.`, {
      suggestion: `Choose from: ${EFFORTS.join(', ')}.`,
    });
  const reasoning_effort = effort === 'default' ? '' : effort;
  await api.runtime.request('session.configure', {session_id: session.session_id, reasoning_effort});
  return `The reasoning effort is ${effort}.`;
}

const SWITCH_WORDS = new Map([
  ['on', true],
  ['fast', true],
  ['off', false],
  ['normal', false],
]);

export async function fast(api: PluginApi, args: string, {session}: SlashContext): Promise<string> {
  const word = args.toLowerCase();
  if (word === 'status') return `Fast mode is ${session.fast ? 'on' : 'off'}.`;
  const isOn = word ? SWITCH_WORDS.get(word) : !session.fast;
  if (isOn === undefined) throw new UsageError('usage', 'Use: /fast [on|off|status]');
  const catalog = await api.service('model-catalog');
  if (isOn && !catalog.provider(session.provider).definition.hasFastMode) {
    const offering = catalog.providers().filter(({definition}) => definition.hasFastMode);
    throw new UsageError('unsupported_setting', `The provider ${session.provider} has no fast mode.`, {
      suggestion: `These have one: ${offering.map(({name}) => name).join(', ')}.`,
    });
  }
  await api.runtime.request('session.configure', {session_id: session.session_id, fast: isOn});
  return isOn ? 'Fast mode is on. The provider may charge more for it.' : 'Fast mode is off.';
}
