import type {QuestionEvent} from 'hermes/kit';
import {errorMessage} from 'hermes/shared';
import type {Draft} from '../input/draft.ts';
import type {QuestionKind} from '../input/routing.ts';
import {wrap} from '../render/wrap.ts';
import type {RunView} from '../repl/run-view.ts';
import type {Transcript} from '../repl/transcript.ts';
import type {Theme} from '../skins/index.ts';
import type {Key} from '../terminal/keys.ts';
import type {Frame} from '../terminal/live-region.ts';
import type {Screen} from '../terminal/screen.ts';
import type {PromptPane} from './prompt-pane.ts';

/** Keys that come sooner after an approval appears were meant for something else. */
const REACTION_MS = 300;
/** A question waits for this pause in the typing of a draft. */
const TYPING_PAUSE_MS = 1000;
const SELECTING_KEYS = ['up', 'down', 'enter'];
const VERDICTS: Record<string, string> = {
  once: 'Allowed once',
  session: 'Allowed for this session',
  always: 'Always allowed; command_allowlist in config.yaml holds it',
  deny: 'Denied',
};

interface Parts {
  screen: Screen;
  transcript: Transcript;
  draft: Draft;
  runView: Pick<RunView, 'holdLines' | 'isDelegated'>;
}

interface Entry {
  request: QuestionEvent;
  deadline: number | undefined;
  /** When its preamble was printed. */
  shownAt?: number;
  answer(value: string | null): void;
}

interface Open {
  pane: PromptPane;
  controller: AbortController;
  takesText: boolean;
  /** Digits pick a choice, unless they turn out to start a message. */
  digits: string;
}

/** The line under the prompt names the keys. */
function withoutKeyHelp({inquirerTheme, ...theme}: Theme): Theme {
  const style = {...inquirerTheme.style, keysHelpTip: () => undefined};
  return {...theme, inquirerTheme: {...inquirerTheme, style}};
}

/** Puts questions to the user, one at a time, without taking keys that were meant for the draft. */
export class QuestionDesk {
  readonly #parts: Parts;
  readonly #entries: Entry[] = [];
  #open: Open | undefined;
  #timer: NodeJS.Timeout | undefined;
  #typedAt = Number.NEGATIVE_INFINITY;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  get isAsking(): boolean {
    return this.#entries.length > 0;
  }

  /** A tool's question is on the screen, and nothing may come between its preamble and its prompt. */
  get #isAboutCall(): boolean {
    const entry = this.#entries[0];
    return entry?.shownAt !== undefined && /^(approval|clarify)\./.test(entry.request.type);
  }

  /** The kind of the question that has the keyboard. */
  get kind(): QuestionKind | undefined {
    const request = this.#open && this.#entries[0]?.request;
    if (request?.type === 'secret.request') return 'secret';
    if (request?.type === 'pick.request') return 'pick';
    return request && (request.type === 'clarify.request' ? 'clarify' : 'approval');
  }

  /** Resolves with the answer. The question is taken down when `closed` fires. */
  ask(request: QuestionEvent, closed: AbortSignal): Promise<string | null> {
    const seconds = request.timeout_seconds;
    return new Promise((answer) => {
      const entry = {request, answer, deadline: seconds ? performance.now() + seconds * 1000 : undefined};
      closed.addEventListener('abort', () => this.#withdraw(entry));
      if (this.#entries.push(entry) === 1) this.#advance();
    });
  }

  clear(): void {
    this.#entries.length = 0;
    this.#advance();
  }

  dismiss(): void {
    this.#settle(this.#entries[0]?.request.type === 'approval.request' ? 'deny' : null);
  }

  /** False when the key is for the draft. */
  press(key: Key): boolean {
    const open = this.#open;
    const isDigit = key.name === 'text' && /^\d$/.test(key.data) && this.#parts.draft.isEmpty;
    if (open && (open.takesText || isDigit || SELECTING_KEYS.includes(key.name))) {
      if (isDigit) open.digits += key.data;
      open.pane.press(key);
      return true;
    }
    this.#typedAt = performance.now();
    if (open) {
      // The user is writing a message, whose Enter must not choose anything.
      this.#parts.draft.insert(open.digits);
      this.#advance();
    }
    return false;
  }

  frame(width: number): Frame {
    const {theme} = this.#parts.screen;
    const [entry, ...others] = this.#entries;
    if (!entry) return {lines: []};
    const {lines, caret} = this.#open?.pane.frame(width) ?? {lines: []};
    const notes = [
      this.#open
        ? `${caret || width < 52 ? '' : '↑↓ choose · '}Enter answers · Esc dismisses`
        : 'A question waits for you to stop typing',
      entry.deadline && `${Math.max(0, Math.ceil((entry.deadline - performance.now()) / 1000))}s left`,
      others.length > 0 && `${others.length} more`,
    ];
    const isSilent = !this.#open && this.#parts.draft.isEmpty;
    return {lines: isSilent ? [] : [...lines, ...wrap(theme.dim(notes.filter(Boolean).join(' · ')), width)], caret};
  }

  #withdraw(entry: Entry): void {
    const index = this.#entries.indexOf(entry);
    if (index < 0) return;
    this.#entries.splice(index, 1);
    entry.answer(null);
    if (index === 0) this.#advance();
  }

  #settle(value: string | null): void {
    const entry = this.#entries.shift();
    if (!entry) return;
    const {type} = entry.request;
    const echo = type === 'approval.request' ? VERDICTS[value ?? 'deny'] : (value ?? 'No answer');
    if (echo && type !== 'secret.request' && type !== 'pick.request') this.#parts.transcript.aside(`→ ${echo}`);
    entry.answer(value);
    this.#advance();
  }

  /** Takes down any prompt, and starts on the first question. */
  #advance(): void {
    clearTimeout(this.#timer);
    this.#open?.controller.abort();
    this.#open = undefined;
    this.#parts.screen.terminal.refresh();
    this.#parts.runView.holdLines(this.#isAboutCall);
    const entry = this.#entries[0];
    if (entry) this.#showAfter(entry, 0);
  }

  /** A question that cannot be shown is dismissed, so that the run does not wait for it. */
  #showAfter(entry: Entry, waitMs: number): void {
    const giveUp = (error: unknown) => {
      this.#parts.transcript.notice('warning', `The question cannot be shown: ${errorMessage(error)}`);
      if (entry === this.#entries[0]) this.#settle(null);
    };
    this.#timer = setTimeout(() => this.#show(entry).catch(giveUp), waitMs);
  }

  async #show(entry: Entry): Promise<void> {
    const timer = this.#timer;
    const [{preamble, prompt}, {PromptPane}] = await Promise.all([import('./prompts.ts'), import('./prompt-pane.ts')]);
    if (timer !== this.#timer || entry !== this.#entries[0]) return;
    const {screen, transcript, draft, runView} = this.#parts;
    const {theme, terminal} = screen;
    const {request} = entry;
    if (entry.shownAt === undefined) {
      const isDelegated = request.type === 'approval.request' && runView.isDelegated(request);
      const asker = isDelegated ? [theme.dim('A delegated task asks:')] : [];
      transcript.block([...asker, ...preamble(request, theme, terminal.width)], request.question_id);
    }
    entry.shownAt ??= performance.now();
    runView.holdLines(this.#isAboutCall);

    const grants = request.type === 'approval.request' || request.type === 'confirm.request';
    const readyAt = Math.max(
      grants ? Math.max(entry.shownAt, this.#typedAt) + REACTION_MS : 0,
      draft.isEmpty ? 0 : this.#typedAt + TYPING_PAUSE_MS,
    );
    if (readyAt > performance.now()) {
      this.#showAfter(entry, Math.min(REACTION_MS, readyAt - performance.now()));
      return;
    }

    const pane = new PromptPane(terminal.refresh);
    const open = {pane, controller: new AbortController(), takesText: false, digits: ''};
    const {signal} = open.controller;
    this.#open = open;
    const answer = await prompt(request, {
      theme: withoutKeyHelp(theme),
      width: terminal.width,
      streams: {
        input: pane.input,
        signal,
        get output() {
          return pane.output;
        },
      },
      print: (lines) => transcript.block(lines),
      onTyping: () => Object.assign(open, {takesText: true}),
    }).catch((error) => {
      if (signal.aborted) return null;
      throw error;
    });
    if (!signal.aborted) this.#settle(answer);
  }
}
