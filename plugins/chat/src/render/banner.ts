import {homedir} from 'node:os';
import {isInside, oneLine, plural} from 'hermes/shared';
import type {Theme} from '../skins/index.ts';
import {formatTokens} from './format.ts';
import {hang, padEnd, truncate, truncateStart, visibleWidth, wrap} from './wrap.ts';

export interface BannerInfo {
  model: string;
  cwd: string;
  provider?: string;
  contextWindow?: number | null;
  version?: string;
  /** Shown unless it is `default`. */
  profile?: string;
  toolsets?: readonly string[];
  skills?: readonly string[];
  tip?: string;
  compact?: boolean;
}

const WIDEST = 110;
const LABEL_CELLS = 9;
/** The hero is left out when the facts beside it would get less. */
const FACTS_CELLS = 40;
const LIST_ROWS = 2;

const widest = (lines: string[]) => Math.max(0, ...lines.map(visibleWidth));
const clean = (text: string) => oneLine(text, 500);

function folderOf({cwd}: BannerInfo): string {
  const home = homedir();
  return clean(home.length > 1 && isInside(home, cwd) ? `~${cwd.slice(home.length)}` : cwd);
}

/** As many names as fit, and a count of the others. */
function nameRows(names: readonly string[], width: number): string[] {
  const first = names.slice(0, 30).map((name) => truncate(clean(name), width - 1));
  for (let count = first.length; ; count--) {
    const others = count < names.length ? ` +${names.length - count} more` : '';
    const rows = wrap((first.slice(0, count).join(', ') + others).trim(), width);
    if (rows.length <= LIST_ROWS || count === 0) return rows;
  }
}

function factLines(info: BannerInfo, theme: Theme, width: number): string[] {
  const room = width - LABEL_CELLS;
  const {model, provider, contextWindow, profile, toolsets = [], skills = []} = info;
  const about = [model, provider, contextWindow && `${formatTokens(contextWindow)} context`].filter(Boolean);
  const facts = {
    model: wrap(clean(about.join(' · ')), room),
    folder: [truncateStart(folderOf(info), room)],
    profile: profile && profile !== 'default' ? [truncate(clean(profile), room)] : [],
    toolsets: toolsets.length > 0 ? nameRows(toolsets, room) : [],
    skills: skills.length > 0 ? nameRows(skills, room) : [],
  };
  return Object.entries(facts).flatMap(([label, rows]) =>
    rows.map(
      (row, index) =>
        padEnd(index === 0 ? theme.paint('banner_accent', label) : '', LABEL_CELLS) + theme.paint('banner_text', row),
    ),
  );
}

function panel(info: BannerInfo, title: string, theme: Theme, width: number): string[] {
  const inner = Math.min(width, WIDEST) - 4;
  const art = theme.art('banner_hero');
  const hero = inner - widest(art) - 4 >= FACTS_CELLS ? art : [];
  const heroCells = hero.length > 0 ? widest(hero) + 4 : 0;
  const facts = factLines(info, theme, inner - heroCells);
  const factsTop = Math.max(0, Math.floor((hero.length - facts.length) / 2));
  const border = (text: string) => theme.paint('banner_border', text);
  const body = Array.from({length: Math.max(hero.length, facts.length)}, (_, row) => {
    const content = padEnd(hero[row] ? ` ${hero[row]}` : '', heroCells) + (facts[row - factsTop] ?? '');
    return `${border('│')} ${padEnd(content, inner)} ${border('│')}`;
  });
  const heading = truncate(title, inner - 2);
  return [
    `${border('╭─')} ${heading} ${border(`${'─'.repeat(inner - 1 - visibleWidth(heading))}╮`)}`,
    ...body,
    border(`╰${'─'.repeat(inner + 2)}╯`),
  ];
}

/** What the chat opens with, the skin's welcome included. Art that does not fit is left out whole. */
export function bannerLines(info: BannerInfo, theme: Theme, columns: number): string[] {
  const width = columns - 1;
  const name = theme.bold(theme.paint('banner_title', theme.branding.agent_name));
  const title = info.version ? `${name} ${theme.paint('banner_dim', clean(info.version))}` : name;
  const tip = info.tip ? hang(theme.paint('banner_accent', 'Tip '), theme.dim(clean(info.tip)), width) : [];
  if (info.compact || width < 30) {
    const counts = [
      info.toolsets?.length && plural(info.toolsets.length, 'toolset'),
      info.skills?.length && plural(info.skills.length, 'skill'),
    ];
    const parts = [title, clean(info.model), folderOf(info), ...counts].filter(Boolean);
    return wrap(parts.join(theme.paint('banner_dim', ' · ')), width);
  }
  const logo = theme.art('banner_logo').map((line) => ` ${line}`);
  return [
    ...(widest(logo) <= width ? logo : []),
    ...panel(info, title, theme, width),
    ...wrap(theme.paint('banner_text', theme.branding.welcome), width),
    ...tip,
  ];
}
