import {formatDuration, oneLine} from 'hermes/shared';
import {SPINNER_FRAMES} from '../skins/default-skin.ts';
import type {Theme} from '../skins/theme.ts';
import {truncate, visibleWidth} from './wrap.ts';

export const SPINNER_INTERVAL_MS = 120;

export interface SpinnerState {
  /** Picks the frame, and is shown. */
  elapsedMs: number;
  /** `waiting` for a tool, `thinking` for the model. */
  mood?: 'waiting' | 'thinking';
  /** What is going on, in place of one of the skin's verbs. */
  text?: string;
  /** A whole number that picks the face, verb and wings; keep it for as long as they should stay. */
  seed?: number;
}

export function spinnerLine(state: SpinnerState, theme: Theme, width: number): string {
  const {elapsedMs, mood = 'thinking', text, seed = 0} = state;
  const {spinner} = theme;
  const pick = <T>(items: readonly T[], index = seed) => items[Math.floor(Math.abs(index)) % items.length];
  const frame = pick([...SPINNER_FRAMES[spinner.style]], elapsedMs / SPINNER_INTERVAL_MS);
  const [left, right] = pick(spinner.wings) ?? [];
  const face = pick(spinner[`${mood}_faces`]);
  const start = theme.paint('ui_accent', [left, frame, face].filter(Boolean).join(' '));
  const end = `${right ? ` ${theme.paint('ui_accent', right)}` : ''} ${theme.dim(formatDuration(elapsedMs))}`;
  const label = text ? oneLine(text, 400) : `${pick(spinner.thinking_verbs)}…`;
  return truncate(`${start} ${truncate(label, width - 2 - visibleWidth(start + end))}${end}`, width - 1);
}
