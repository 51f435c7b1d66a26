import {
  HermesError,
  type Host,
  type Method,
  type Params,
  type PluginApi,
  type Profile,
  type Results,
  type RuntimeEvent,
  type SessionState,
  type SlashCommandInfo,
} from 'hermes/kit';
import {ExitCode, errorMessage, type SlashState} from 'hermes/shared';
import {Composer} from '../input/composer.ts';
import {appendHistory, fitsHistory, readHistory} from '../input/history.ts';
import {isRequest, QuestionDesk} from '../questions/desk.ts';
import {SPINNER_INTERVAL_MS} from '../render/spinner.ts';
import {chatSettings} from '../settings.ts';
import {loadTheme, type Theme} from '../skins/index.ts';
import {TERMINAL_CLIENT} from '../slash/catalog.ts';
import {Terminal} from '../terminal/terminal.ts';
import {Keyboard} from './keyboard.ts';
import {layOut} from './layout.ts';
import {RunView} from './run-view.ts';
import {Totals} from './totals.ts';
import {Transcript} from './transcript.ts';
import {Turns} from './turns.ts';

export const readDisplay = (profile: Profile) => ({
  busyMode: profile.get(chatSettings.busyMode),
  showReasoning: profile.get(chatSettings.showReasoning),
  toolProgress: profile.get(chatSettings.toolProgress),
  statusBar: profile.get(chatSettings.statusBar),
});

/** One terminal talking to one session at a time. Its parts reach each other through it. */
export class Chat {
  readonly host: Host;
  readonly root: string;
  readonly terminal = new Terminal({
    frame: () => layOut(this),
    key: (key) => void this.attempt(() => this.isLeaving || this.keyboard.press(key)),
    hangUp: () => this.leave(ExitCode.interrupted),
  });
  readonly transcript = new Transcript(this);
  readonly runView = new RunView(this);
  readonly composer = new Composer(this);
  readonly questions = new QuestionDesk(this);
  readonly turns = new Turns(this);
  readonly keyboard = new Keyboard(this);
  readonly pluginLines = new Map<string, string>();
  /** Resolves with the exit code. */
  readonly left: Promise<number>;

  theme: Theme;
  display: ReturnType<typeof readDisplay>;
  totals = new Totals();
  commands: SlashCommandInfo[] = [];
  session: SessionState | undefined;
  state: SlashState | undefined;
  isLeaving = false;

  #api: PluginApi | undefined;
  #finish: (code: number) => void = () => {};
  #lastEntry = '';
  #isSwitching = false;
  readonly #clock: NodeJS.Timeout;

  constructor(host: Host, root: string) {
    this.host = host;
    this.root = root;
    const profile = host.profile();
    this.display = readDisplay(profile);
    this.theme = this.loadSkin();
    for (const entry of readHistory(profile.home)) this.composer.draft.remember(entry);
    this.left = new Promise((finish) => {
      this.#finish = finish;
    });
    // A repaint writes nothing when nothing has changed.
    let ticks = 0;
    const tick = () =>
      (this.turns.isBusy || ++ticks % 4 === 0) && !this.transcript.isTicking && this.terminal.refresh();
    this.#clock = setInterval(tick, SPINNER_INTERVAL_MS).unref();
  }

  get api(): PluginApi {
    if (this.#api) return this.#api;
    throw new HermesError('not_ready', 'Hermes is still starting.');
  }

  get cwd(): string {
    return this.session?.cwd ?? process.cwd();
  }

  loadSkin(): Theme {
    const {theme, warnings} = loadTheme({profile: this.host.profile(), root: this.root, stream: process.stderr});
    this.theme = theme;
    for (const warning of warnings) this.transcript.notice('warning', warning);
    return theme;
  }

  /** Returns a function that disconnects. */
  async connect(): Promise<() => void> {
    this.#api = await this.host.api();
    this.state = await this.api.service('slash-state');
    return this.api.runtime.subscribe((event) => void this.attempt(() => this.#receive(event), {repaint: false}));
  }

  /** A request about the current session. */
  request<M extends Method>(method: M, params: Omit<Params<M>, 'session_id'>): Promise<Results[M]> {
    return this.api.runtime.request(method, {...params, session_id: this.session?.session_id} as Params<M>);
  }

  /** A failure is shown, and the chat goes on. */
  async attempt(work: () => unknown, {repaint = true} = {}): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!this.isLeaving) this.transcript.error(error);
    }
    if (repaint) this.terminal.refresh();
  }

  async switchTo(session_id: string): Promise<void> {
    if (session_id === this.session?.session_id) return;
    const next = await this.api.runtime.request('session.status', {session_id});
    this.#isSwitching = true;
    try {
      await this.request('session.close', {});
    } finally {
      this.#isSwitching = false;
      this.session = next;
      this.totals = new Totals();
    }
  }

  async loadCommands(): Promise<void> {
    this.commands = (await this.request('commands.catalog', {client: TERMINAL_CLIENT})).commands;
  }

  /** A turn or a command may have changed the totals, or added a skill. */
  async refreshFacts(): Promise<void> {
    if (this.isLeaving || this.#isSwitching) return;
    this.totals.set(await this.request('session.usage', {}));
    await this.loadCommands();
  }

  remember(entry: string): void {
    if (!fitsHistory(entry) || entry === this.#lastEntry) return;
    this.#lastEntry = entry;
    this.composer.draft.remember(entry);
    if (this.host.profile().ephemeral) return;
    // Keys must be masked first, which takes the runtime. The line after /secret may be a key given by mistake.
    const saved = entry.replace(/^(\/secret\s+\w*).*/is, '$1');
    this.host
      .api()
      .then((api) => appendHistory(api.profile.home, api.mask(saved)))
      .catch((error) => this.transcript.notice('warning', `The history is not saved: ${errorMessage(error)}`));
  }

  leave(exitCode: number): void {
    this.isLeaving = true;
    clearInterval(this.#clock);
    this.#finish(exitCode);
  }

  #receive(event: RuntimeEvent): void {
    const current = this.session?.session_id;
    const isOwn = event.session_id === current;
    const isChild = current !== undefined && event.parent_session_id === current;
    if (event.type === 'notice') this.#notice(event, isOwn);
    if (event.type === 'question.closed') this.questions.close(event.question_id);
    if (event.type === 'usage' && isOwn) this.totals.add(event);
    if (isChild && (event.type === 'tool.start' || event.type === 'tool.complete')) this.runView.showTool(event);
    if (!isOwn) return;

    this.runView.show(event);
    if (event.type === 'run.start') this.totals.startPrompt();
    if (event.type === 'session.info') this.session = event.session;
    if (event.type === 'run.start' || event.type === 'run.complete') this.turns.setRunning(event.type === 'run.start');
    if (isRequest(event)) {
      const {question_id} = event;
      this.questions.add(event, (answer) =>
        this.attempt(() => this.api.runtime.request('question.answer', {question_id, answer})),
      );
    }
  }

  #notice(notice: RuntimeEvent<'notice'>, isOwn: boolean): void {
    const {level, code, text, denial, report, session_id = '', parent_session_id} = notice;
    if (isOwn && code === 'compressed') this.totals.compressions++;
    // The tool line shows a denial; this notice is about flags for scripts.
    if (denial?.remedy) return;
    if (this.state?.background.has(session_id) || (parent_session_id && level === 'info')) return;
    this.transcript.notice(level, report?.heading ?? text);
    if (report) this.transcript.markdown(report.body);
  }
}
