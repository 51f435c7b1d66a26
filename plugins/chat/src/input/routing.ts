export type QuestionKind = 'secret' | 'approval' | 'pick' | 'clarify';
export type BusyMode = 'interrupt' | 'queue' | 'steer';

export interface EnterState {
  /** The question that has the keyboard. */
  question: QuestionKind | undefined;
  draft: 'empty' | 'command' | 'message';
  /** The agent or a command is at work. */
  isBusy: boolean;
  busyMode: BusyMode;
  /** Earlier input has not been sent yet. */
  hasPending: boolean;
}

export type EnterRoute = QuestionKind | BusyMode | 'ignore' | 'pending' | 'command' | 'send';

/** Who gets Enter: a question of any kind, nobody, the running agent, the queue, or a new turn. */
export function routeEnter({question, draft, isBusy, busyMode, hasPending}: EnterState): EnterRoute {
  if (question) return question;
  if (draft === 'empty') return 'ignore';
  // A command such as /stop or /queue is about the run, so it must not wait for it.
  if (isBusy) return draft === 'command' ? 'command' : busyMode;
  if (hasPending) return 'pending';
  return draft === 'command' ? 'command' : 'send';
}

export const CONFIRM_EXIT_MS = 3000;
const DOUBLE_PRESS_MS = 1000;

export interface CtrlCState {
  hasQuestion: boolean;
  isBusy: boolean;
  hasDraft: boolean;
  /** Since the last press that found nothing to cancel. */
  msSinceLast: number;
  /** That press asked whether to leave. */
  wasAsked: boolean;
}

export type CtrlCRoute = 'dismiss' | 'interrupt' | 'clear' | 'exit' | 'confirm' | 'note';

/** Ctrl+C cancels the nearest thing, and leaves only when pressed again with nothing left to cancel. */
export function routeCtrlC({hasQuestion, isBusy, hasDraft, msSinceLast, wasAsked}: CtrlCState): CtrlCRoute {
  if (hasQuestion) return 'dismiss';
  if (isBusy) return 'interrupt';
  if (hasDraft) return 'clear';
  if (msSinceLast < (wasAsked ? CONFIRM_EXIT_MS : DOUBLE_PRESS_MS)) return 'exit';
  return msSinceLast < CONFIRM_EXIT_MS ? 'confirm' : 'note';
}
