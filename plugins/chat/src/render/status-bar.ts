import {formatDuration, formatUsd, oneLine} from 'hermes/shared';
import type {ColorKey, Theme} from '../skins/index.ts';
import {formatTokens} from './format.ts';
import {truncate, visibleWidth} from './wrap.ts';

export interface StatusState {
  model: string;
  elapsedMs: number;
  /** What the conversation takes of the window now. */
  contextTokens?: number;
  /** Null when the model's window is unknown. */
  contextWindow?: number | null;
  inputTokens?: number;
  outputTokens?: number;
  /** Null while no price is known. */
  costUsd?: number | null;
  compressions?: number;
  /** A state to keep in sight at any width, such as `plan` or `yolo`. */
  mode?: string;
}

const MEDIUM = 52;
const WIDE = 76;
const HOUR_MS = 3_600_000;
const BAR_CELLS = 10;
const SHORTEST_MODEL = 14;

function contextColor(percent: number): ColorKey {
  if (percent >= 95) return 'status_bar_critical';
  if (percent >= 80) return 'status_bar_bad';
  return percent >= 50 ? 'status_bar_warn' : 'status_bar_good';
}

function contextPart({contextTokens = 0, contextWindow}: StatusState, theme: Theme, hasBar: boolean): string {
  if (!contextWindow) return `ctx ${formatTokens(contextTokens)}/?`;
  const percent = Math.floor((contextTokens * 100) / contextWindow);
  const bar = '█'.repeat(Math.min(BAR_CELLS, Math.round((percent * BAR_CELLS) / 100))).padEnd(BAR_CELLS, '░');
  const paint = (text: string) => theme.paint(contextColor(percent), text);
  return hasBar ? `ctx ${paint(`${bar} ${percent}%`)}` : paint(`${percent}%`);
}

/** Always narrower than the terminal, since a full row wraps in some terminals and leaves a copy behind. */
export function statusBar(state: StatusState, theme: Theme, width: number): string {
  const {inputTokens = 0, outputTokens = 0, costUsd, compressions, mode} = state;
  const isWide = width >= WIDE;
  const details = (hasBar: boolean, hasTokens: boolean) =>
    [
      '',
      ...[
        mode && theme.paint('status_bar_warn', oneLine(mode, 20)),
        width >= MEDIUM && contextPart(state, theme, hasBar),
        hasTokens && `in:${formatTokens(inputTokens)} out:${formatTokens(outputTokens)}`,
        isWide && typeof costUsd === 'number' && formatUsd(costUsd),
        isWide && compressions && `${compressions}× compressed`,
        formatDuration(state.elapsedMs, {coarse: width < MEDIUM && state.elapsedMs < HOUR_MS}),
      ].filter(Boolean),
    ].join(theme.paint('status_bar_dim', ' · '));

  const model = oneLine(state.model.slice(state.model.lastIndexOf('/') + 1), 80);
  const roomBeside = (text: string) => width - 5 - visibleWidth(text);
  const fits = (text: string) => roomBeside(text) >= Math.min(SHORTEST_MODEL, visibleWidth(model));
  const rest = (isWide && [details(true, true), details(true, false)].find(fits)) || details(false, false);
  const name = theme.paint('status_bar_strong', `⚕ ${truncate(model, Math.max(4, roomBeside(rest)))}`);
  return theme.paint('status_bar_bg', theme.paint('status_bar_text', truncate(` ${name}${rest} `, width - 1)));
}
