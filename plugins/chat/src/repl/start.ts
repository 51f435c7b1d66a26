import {setImmediate as nextTurn} from 'node:timers/promises';
import type {Config} from '@oclif/core';
import {type ChatControls, type Host, inert, type SessionState} from 'hermes/kit';
import {ExitCode, errorCode} from 'hermes/shared';
import type {ChatFlags} from '../flags.ts';
import {readImageFile} from '../input/attachments.ts';
import {openSession} from '../open-session.ts';
import {chatSettings} from '../settings.ts';
import {Chat} from './chat.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const NEEDS_SETUP = ['model_not_configured', 'key_missing'];
/** After this long, a tool or plugin that will not stop no longer keeps the process. */
const PATIENCE_MS = 10_000;

/** Runs the chat until the user leaves. Returns the exit code. */
export async function runChat(host: Host, config: Config, flags: ChatFlags): Promise<number> {
  const images = (flags.image ?? []).map((path) => readImageFile(path, process.cwd()));
  const chat = new Chat(host, config.root);
  chat.composer.images.push(...images);
  if (flags.verbose) chat.display.toolProgress = 'verbose';
  // While another program has the terminal, Ctrl+C is meant for it.
  const onSignal = (name: string) => (name !== 'SIGINT' || chat.terminal.isTaken) && chat.leave(ExitCode.interrupted);
  for (const name of SIGNALS) process.on(name, onSignal);
  let disconnect: (() => void) | undefined;
  try {
    chat.terminal.take();
    await nextTurn();
    await nextTurn();
    disconnect = await chat.connect();
    await nextTurn();
    await open(chat, config, flags);
    const exitCode = await chat.left;
    sayGoodbye(chat);
    setTimeout(() => process.exit(exitCode), PATIENCE_MS).unref();
    return exitCode;
  } finally {
    disconnect?.();
    chat.leave(ExitCode.failed);
    chat.terminal.release();
    for (const name of SIGNALS) process.off(name, onSignal);
  }
}

async function open(chat: Chat, config: Config, flags: ChatFlags): Promise<void> {
  const {profile} = chat.api;
  chat.session = await openOrSetUp(chat, config, flags);
  await chat.refreshFacts();
  chat.composer.complete();

  const [{bannerLines}, {randomTip}] = await Promise.all([import('../render/banner.ts'), import('./tips.ts')]);
  const {model, provider, cwd, toolsets, context_window: contextWindow} = chat.session;
  const skills = chat.commands.filter(({kind}) => kind === 'skill').map(({name}) => name);
  const compact = flags.compact || flags.quiet || profile.get(chatSettings.compact);
  const tip = randomTip(chat.commands, config.commandIDs);
  const info = {model, provider, cwd, toolsets, contextWindow, skills, compact, tip, profile: profile.name};
  chat.transcript.block(bannerLines({...info, version: config.version}, chat.theme, chat.terminal.width + 1));
  await nextTurn();

  await chat.transcript.loadMarkdown();
  if (flags.resume !== undefined) await (await import('./actions.ts')).perform(chat, {name: 'recap', args: ''});
  await chat.api.emit('on_chat_start', {chat: controlsOf(chat)});
  chat.turns.open();
}

async function openOrSetUp(chat: Chat, config: Config, flags: ChatFlags): Promise<SessionState> {
  const {profile} = chat.api;
  const instructions = flags.resume === undefined ? await chat.state?.defaultPersonality() : undefined;
  const client = chat.api.connect({source: 'cli', defaults: {interactive: true}, ask: () => new Promise(() => {})});
  const open = async () => (await openSession(client, flags, {source: 'cli', instructions})).state;
  const attempt = () =>
    open().catch(async (error: unknown) => {
      if (errorCode(error) !== 'project_not_trusted') throw error;
      await chat.terminal.lend(() => config.runCommand('trust'));
      return open();
    });
  try {
    return await attempt();
  } catch (error) {
    if (!NEEDS_SETUP.includes(errorCode(error) ?? '') || !config.findCommand('setup')) throw error;
  }
  await chat.terminal.lend(() => config.runCommand('setup', ['--from-chat']));
  profile.reload();
  return attempt();
}

function controlsOf(chat: Chat): ChatControls {
  return {
    bindKey: (name, handler) => void chat.keyboard.bindings.set(name.toLowerCase(), handler),
    insert: (text) => void chat.attempt(() => chat.composer.draft.insert(text)),
    beforeCaret: () => chat.composer.draft.beforeCaret,
    submit: (text) => chat.turns.enqueue({text, images: []}),
    showLine: (id, text) =>
      void chat.attempt(() => (text ? chat.pluginLines.set(id, text) : chat.pluginLines.delete(id))),
    sessionId: () => chat.session?.session_id ?? '',
  };
}

function sayGoodbye(chat: Chat): void {
  const {transcript, theme, session, turns, composer, api} = chat;
  transcript.endStream();
  chat.questions.clear();
  for (const {text} of [...turns.queue, composer.take()]) if (text) transcript.aside(`Not sent: ${text}`);
  const id = session?.session_id ?? '';
  const profile = api.profile.name === 'default' ? '' : ` -p ${api.profile.name}`;
  const resume = api.session(id)?.messages().length ? [theme.dim(inert(`To go on: hermes${profile} -r ${id}`))] : [];
  transcript.block([theme.paint('ui_accent', theme.branding.goodbye), ...resume]);
}
