import type {SlashCommandInfo} from 'hermes/kit';
import {plural} from 'hermes/shared';
import type {Handler} from './catalog.ts';
import {columns, count, groupBy} from './format.ts';

const CHARACTERS_PER_TOKEN = 4;
const BAR_CELLS = 10;
const CATEGORY_ORDER = ['Session', 'Configuration', 'Tools & Skills', 'Info'];
const GROUP_NAMES = {system: 'System prompt', tools: 'Tools', messages: 'Messages'};

export const usageOf = ({name, argsHint}: SlashCommandInfo) => `/${name} ${argsHint ?? ''}`.trim();

export const aboutOf = ({description, aliases = []}: SlashCommandInfo) =>
  aliases.length > 0 ? `${description} (${aliases.map((alias) => `/${alias}`).join(', ')})` : description;

/** The commands that mention `word`, under their headings. */
export function helpSections(commands: readonly SlashCommandInfo[], word = ''): [string, SlashCommandInfo[]][] {
  const matches = commands.filter((command) =>
    `${usageOf(command)} ${aboutOf(command)} ${command.category}`.toLowerCase().includes(word.toLowerCase()),
  );
  const rank = (name: string) => (name === 'Exit' ? 99 : CATEGORY_ORDER.indexOf(name) + 1 || 50);
  return [...groupBy(matches, ({category}) => category)].sort(([a], [b]) => rank(a) - rank(b));
}

export const infoHandlers: Record<string, Handler> = {
  async help(word, {api, surface, session: {session_id}}) {
    if (surface === 'cli') return {action: {name: 'help', args: word}};
    const {commands} = await api.runtime.request('commands.catalog', {session_id, surface});
    const sections = helpSections(commands, word).map(
      ([category, listed]) => `${category}\n${columns(listed.map((command) => [usageOf(command), aboutOf(command)]))}`,
    );
    return sections.join('\n\n') || `No command mentions "${word}".`;
  },

  async status(_, {api: {runtime}, state, session}) {
    const {session_id} = session;
    const {title} = await runtime.request('session.find', {reference: session_id});
    const {tokens, api_calls, cost_usd} = await runtime.request('session.usage', {session_id});
    const tasks = [...state.background.values()].filter((owner) => owner === session_id).length;
    const totals = `${count(tokens.input_tokens)} in, ${count(tokens.output_tokens)} out`;
    return columns([
      ['Session', title ? `${session_id} (${title})` : session_id],
      ['Model', `${session.model} (${session.provider})`],
      ['Folder', session.cwd],
      ['Permissions', session.permissions],
      ['Agent', `${session.running ? 'working' : 'idle'}${tasks ? `, ${plural(tasks, 'background task')}` : ''}`],
      ['Tokens', `${tokens.estimated ? 'about ' : ''}${totals}, ${plural(api_calls, 'model call')}`],
      ['Cost', cost_usd === null ? 'no price known' : `$${cost_usd.toFixed(4)}`],
    ]);
  },

  async context(_, {api, session: {session_id, context_window}}) {
    const {parts} = await api.runtime.request('session.context', {session_id});
    const tokensOf = (some: typeof parts) =>
      some.reduce((sum, part) => sum + part.characters, 0) / CHARACTERS_PER_TOKEN;
    const total = tokensOf(parts);
    const row = (label: string, tokens: number) =>
      [label, `${count(tokens).padStart(7)}  ${'█'.repeat(Math.round((tokens / total) * BAR_CELLS))}`] as const;
    const present = parts.filter(({characters}) => characters > 0);
    const rows = [...groupBy(present, ({group}) => GROUP_NAMES[group])].flatMap(([group, members]) => [
      row(group, tokensOf(members)),
      ...members.map((part) => row(`  ${part.name}`, tokensOf([part]))),
    ]);
    const share = context_window ? ` of ${count(context_window)} (${count((total / context_window) * 100)}%)` : '';
    return `${columns(rows)}\n\nAbout ${count(total)} tokens${share}, at four characters a token.`;
  },

  debug(_, {api, config, session}) {
    const {TERM = '?', TERM_PROGRAM = '', COLORTERM = ''} = process.env;
    const size = `${process.stderr.columns}×${process.stderr.rows}`;
    const plugins = config.getPluginsList().filter(({type}) => type !== 'core');
    const report = columns([
      ['Hermes', config.userAgent],
      ['Terminal', [TERM, TERM_PROGRAM, COLORTERM, size].filter(Boolean).join(' ')],
      ['Profile', `${api.profile.name} (${api.profile.home})`],
      ['Session', `${session.session_id}, ${plural(session.messages().length, 'message')}`],
      ['Model', `${session.model} (${session.provider}), window ${session.context_window ?? 'unknown'}`],
      ['Permissions', session.permissions],
      ['Tools', session.tools.join(', ')],
      ['Your plugins', plugins.map(({name, version}) => `${name} ${version}`).join(', ') || 'none'],
      ['Warnings', api.profile.warnings.join(' ') || 'none'],
    ]);
    return api.mask(`${report}\n\nNothing was sent anywhere.`);
  },
};
