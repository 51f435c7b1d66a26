import {oneLine, plural} from 'hermes/shared';
import {statusBar} from '../render/status-bar.ts';
import {truncate} from '../render/wrap.ts';
import type {Frame} from '../terminal/live-region.ts';
import type {Chat} from './chat.ts';

const QUEUE_ROWS = 3;
/** A quick command ends before its spinner would flash. */
const SPINNER_DELAY_MS = 100;

function activityLines({turns, questions, runView, theme, pluginLines}: Chat): string[] {
  const elapsedMs = performance.now() - turns.startedAt;
  const spins = turns.isBusy && !questions.isAsking && (turns.isRunning || elapsedMs > SPINNER_DELAY_MS);
  const hidden = turns.queue.length - QUEUE_ROWS;
  return [
    ...(spins ? [runView.spinner(elapsedMs, turns.label)] : []),
    ...turns.queue.slice(0, QUEUE_ROWS).map(({text}) => theme.dim(`↳ queued: ${oneLine(text.slice(0, 400), 200)}`)),
    ...(hidden > 0 ? [theme.dim(`↳ and ${hidden} more`)] : []),
    ...Array.from(pluginLines.values(), (text) => theme.paint('ui_label', oneLine(text, 200))),
  ];
}

function footerLines(chat: Chat): string[] {
  const {composer, keyboard, theme, terminal, session, totals, display} = chat;
  if (composer.popup && !chat.questions.kind) return composer.popup.lines(theme, terminal.width);
  if (keyboard.hint) return [theme.paint('ui_warn', keyboard.hint)];
  if (!session || !display.statusBar) return [];
  const tasks = chat.state?.background.size ?? 0;
  const permissions = {'read-only': 'plan', ask: 'ask', default: '', yolo: 'yolo'}[session.permissions];
  const mode = [permissions, tasks > 0 && plural(tasks, 'task')].filter(Boolean).join(' · ');
  const facts = {model: session.model, contextWindow: session.context_window, mode};
  return [statusBar({...totals, ...facts, elapsedMs: performance.now() - totals.since}, theme, terminal.width + 1)];
}

/** The live region, from the top: unfinished text, activity, a question, the draft, and a popup or the status bar. */
export function layOut(chat: Chat): Frame {
  const {terminal, transcript, questions, composer} = chat;
  const {width} = terminal;
  const lines = [...transcript.pending, '', ...activityLines(chat)];
  let caret: Frame['caret'];
  const add = (frame: Frame, hasKeyboard: boolean) => {
    if (hasKeyboard && frame.caret) caret = {...frame.caret, row: lines.length + frame.caret.row};
    lines.push(...frame.lines);
  };
  const isAsking = questions.kind !== undefined;
  add(questions.frame(width), true);
  if (!isAsking || !composer.isEmpty) add(composer.frame(width), !isAsking);
  lines.push(...footerLines(chat));
  return {lines: lines.map((line) => truncate(line, width)), caret};
}
