import {mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import {type Choice, readTextIfExists, UsageError} from 'hermes/kit';
import {ExitCode, editFile, NOTHING_YET, plural, requireArgument, requireChoice, tookBack} from 'hermes/shared';
import {readImageFile, readMentions} from '../input/attachments.ts';
import {copyText, pasteImage} from '../input/clipboard.ts';
import {TOOL_PROGRESS} from '../settings.ts';
import {listSkins, openSkin, skinSettings} from '../skins/index.ts';
import {type Chat, readDisplay} from './chat.ts';
import {helpLines} from './help.ts';

const RECAP_MESSAGES = 6;

const messagesOf = ({api, session}: Chat) => api.handle(session?.session_id ?? '').transcript();

async function takeBack(chat: Chat) {
  const {undone} = await chat.request('session.undo', {});
  if (undone) chat.totals.undoPrompt();
  return undone;
}

function pick({api, session}: Chat, title: string, choices: Choice[], current: string) {
  return api.session(session?.session_id ?? '')?.ask({kind: 'pick', title, choices, current});
}

/** What only a terminal can do. A returned string is shown. */
const ACTIONS: Record<string, (chat: Chat, args: string) => unknown> = {
  quit: (chat) => chat.leave(ExitCode.done),
  clear: (chat) => chat.terminal.newPage(),
  help: (chat, word) => chat.transcript.block(helpLines(chat.commands, word, chat.theme, chat.terminal.width)),
  history: async (chat) => chat.transcript.replay(await messagesOf(chat)),
  image: (chat, file) => chat.composer.images.push(readImageFile(requireArgument(file, '/image FILE'), chat.cwd)),
  paste: async (chat) => chat.composer.images.push(await pasteImage(chat.api.childEnv())),

  queue(chat, text) {
    chat.turns.enqueue({text: requireArgument(text, '/queue PROMPT'), images: chat.composer.images.splice(0)});
  },

  async retry(chat) {
    const undone = await takeBack(chat);
    if (!undone) return NOTHING_YET;
    const {text, attachments, message} = undone;
    chat.turns.queue.unshift({text, images: message.images ?? [], attachments});
    return undefined;
  },

  async undo(chat) {
    const undone = await takeBack(chat);
    if (!undone) return NOTHING_YET;
    const {text, message} = undone;
    // An image that the text names is attached again when the text is sent.
    const named = readMentions(text, chat.cwd).images;
    const images = message.images?.filter(({data}) => !named.some((image) => image.data === data)) ?? [];
    chat.composer.restore([{text, images}]);
    return tookBack(text);
  },

  async recap(chat) {
    const messages = await messagesOf(chat);
    const more = messages.length > RECAP_MESSAGES ? ' /history shows them all.' : '';
    chat.transcript.notice(
      'info',
      `Resumed ${chat.session?.session_id}, ${plural(messages.length, 'message')}.${more}`,
    );
    chat.transcript.replay(messages.slice(-RECAP_MESSAGES));
  },

  reload(chat) {
    chat.display = readDisplay(chat.api.profile);
    chat.loadSkin();
  },

  statusbar({display}) {
    display.statusBar = !display.statusBar;
  },

  verbose({display}, given) {
    const next = TOOL_PROGRESS[(TOOL_PROGRESS.indexOf(display.toolProgress) + 1) % TOOL_PROGRESS.length];
    display.toolProgress = requireChoice(given || String(next), TOOL_PROGRESS, 'level');
    return `Tool lines: ${display.toolProgress}`;
  },

  async skin(chat, given) {
    const {profile} = chat.api;
    const skins = listSkins(profile, chat.root);
    const choices = skins.map(({name, description, error}) => ({
      value: name,
      label: name,
      description: error ?? description,
    }));
    const name = given || (await pick(chat, 'Skin', choices, chat.theme.name));
    if (!name) return undefined;
    await profile.set(skinSettings.skin.key, openSkin(profile, chat.root, name).skin.name);
    return `Skin: ${chat.loadSkin().name}`;
  },

  async copy(chat, what) {
    const wantsCode = what !== '' && requireChoice(what, ['code'], 'subcommand');
    const answer =
      (await messagesOf(chat)).findLast(({role, content}) => role === 'assistant' && content)?.content ?? '';
    const text = wantsCode ? [...answer.matchAll(/^ *(`{3,}|~{3,}).*\n([\s\S]*?)\n *\1/gm)].at(-1)?.[2] : answer;
    if (!text) return wantsCode ? 'The last answer has no code block.' : 'There is no answer to copy yet.';
    const size = plural(text.length, 'character');
    return (await copyText(text, chat.api.childEnv())) ? `Copied ${size}.` : `Asked the terminal to copy ${size}.`;
  },

  async edit({composer: {draft}, terminal, host}) {
    const folder = mkdtempSync(join(tmpdir(), 'hermes-draft-'));
    const path = join(folder, 'message.md');
    writeFileSync(path, draft.text);
    // After a failure the file stays, and the error names it.
    await terminal.lend(() => editFile(path, host.env));
    draft.text = readTextIfExists(path)?.trimEnd() ?? draft.text;
    rmSync(folder, {recursive: true, force: true});
  },

  suspend: ({terminal}) =>
    terminal.lend(async () => {
      // The whole job stops, as with the terminal's own Ctrl+Z; the timer ends once the shell resumes it.
      if (process.platform !== 'win32') process.kill(0, 'SIGTSTP');
      await sleep(50);
    }),
};

export async function perform(chat: Chat, {name, args}: {name: string; args: string}): Promise<void> {
  const action = Object.hasOwn(ACTIONS, name) ? ACTIONS[name] : undefined;
  if (!action) throw new UsageError('unknown_action', `The command asks for "${name}", which this chat cannot do.`);
  const outcome = await action(chat, args);
  if (typeof outcome === 'string') chat.transcript.text(outcome);
}
