import {inert, type RuntimeEvent} from 'hermes/kit';
import {oneLine, shorten} from 'hermes/shared';
import {diffLines} from '../render/diff.ts';
import {spinnerLine} from '../render/spinner.ts';
import {toolLine, toolLook} from '../render/tool-line.ts';
import {hang} from '../render/wrap.ts';
import type {Screen} from '../terminal/screen.ts';
import type {Transcript} from './transcript.ts';

const VERBOSE_OUTPUT = 2000;
const FAILURE_OUTPUT = 200;

/** Shows the agent at work: its words, its tool calls, notices and the spinner. */
export class RunView {
  readonly #screen: Screen;
  readonly #transcript: Transcript;
  readonly #running = new Map<string, string>();
  /** Diffs that an approval has shown already, by call. */
  readonly #previews = new Map<string, string | undefined>();
  /** Calls that ended during a question. Their lines would pass for what it asks about. */
  readonly #held: RuntimeEvent<'tool.complete'>[] = [];
  readonly #delegated = new Map<string, RuntimeEvent<'tool.start'>>();
  #isHolding = false;
  #lastTool = '';
  #hasStreamed = false;
  #seed = 0;

  constructor(screen: Screen, transcript: Transcript) {
    this.#screen = screen;
    this.#transcript = transcript;
  }

  show(event: RuntimeEvent): void {
    if (event.type === 'notice') this.#showNotice(event);
    else if (event.type === 'tool.start' || event.type === 'tool.complete') this.#showTool(event);
    else if (!event.parent_session_id) this.#showOwn(event);
  }

  #showNotice({level, text, denial, report, parent_session_id}: RuntimeEvent<'notice'>): void {
    // The tool line shows a denial; this notice is about flags for scripts.
    if (denial?.remedy || (parent_session_id && level === 'info')) return;
    this.#transcript.notice(level, report?.heading ?? text);
    if (report) this.#transcript.markdown(report.body);
  }

  #showOwn(event: RuntimeEvent): void {
    const transcript = this.#transcript;
    switch (event.type) {
      case 'run.start':
        this.#lastTool = '';
        this.#seed = Math.floor(Math.random() * 1000);
        break;
      case 'reasoning.delta':
        if (this.#screen.display.showReasoning) transcript.stream('reasoning', event.text);
        break;
      case 'message.delta':
        this.#hasStreamed = true;
        transcript.stream('answer', event.text);
        break;
      case 'message.reset':
        this.#hasStreamed = false;
        if (transcript.endStream()) transcript.aside('[That reply broke off, and is asked for again.]');
        break;
      case 'message.complete':
        if (!this.#hasStreamed) transcript.stream('answer', event.text);
        this.#hasStreamed = false;
        transcript.endStream();
        break;
      case 'approval.request':
        this.#previews.set(event.tool_id, event.diff);
        break;
      case 'run.complete': {
        const {status, error, suggestion} = event.response;
        this.#running.clear();
        this.#hasStreamed = false;
        transcript.endStream();
        if (status === 'interrupted') transcript.notice('info', 'Interrupted.');
        else if (error) transcript.failure(error, suggestion);
      }
    }
  }

  /** The calls of a delegated session show in the spinner only, unless they change a file or are denied. */
  #showTool(event: RuntimeEvent<'tool.start' | 'tool.complete'>): void {
    const key = `${event.session_id} ${event.tool_id}`;
    if (event.type === 'tool.start') {
      const {emoji, verb} = toolLook(event.name, this.#screen.theme);
      if (event.parent_session_id) this.#delegated.set(key, event);
      this.#running.set(key, `${emoji} ${verb} ${event.summary.slice(0, 400)}`);
      return;
    }
    this.#running.delete(key);
    this.#delegated.delete(key);
    this.#seed++;
    if (!event.parent_session_id || event.diff || event.status === 'denied') this.#held.push(event);
    this.holdLines(this.#isHolding);
  }

  /** An approval comes from the chat's own session, whoever makes the call. */
  isDelegated({tool_id, summary}: RuntimeEvent<'approval.request'>): boolean {
    return [...this.#delegated.values()].some((call) => call.tool_id === tool_id && call.summary === summary);
  }

  /** While held, the lines of calls that end are kept back. */
  holdLines(isHolding: boolean): void {
    this.#isHolding = isHolding;
    if (!isHolding) for (const event of this.#held.splice(0)) this.#printTool(event);
  }

  spinner(elapsedMs: number, label: string | undefined): string {
    const {theme, terminal} = this.#screen;
    const others = this.#running.size > 1 ? `(+${this.#running.size - 1}) ` : '';
    const tool = [...this.#running.values()].at(-1);
    const text = label ?? (tool && others + tool);
    return spinnerLine({elapsedMs, text, seed: this.#seed, mood: text ? 'waiting' : 'thinking'}, theme, terminal.width);
  }

  #printTool(event: RuntimeEvent<'tool.complete'>): void {
    const {theme, terminal, display} = this.#screen;
    const {name, status, output, diff, tool_id} = event;
    const mode = display.toolProgress;
    const isNews = mode === 'new' ? name !== this.#lastTool || diff : mode !== 'off';
    const wasPreviewed = this.#previews.get(tool_id) === diff;
    this.#previews.delete(tool_id);
    this.#lastTool = name;
    if (!isNews && status === 'ok') return;

    const explains = (status === 'error' && !event.exit_code) || status === 'invalid';
    const reason = explains ? oneLine(output, FAILURE_OUTPUT) : '';
    const detail = diff ? '' : mode === 'verbose' ? inert(shorten(output.trim(), VERBOSE_OUTPUT)) : reason;
    const summary = event.parent_session_id ? `${event.summary} (delegated)` : event.summary;
    const margin = theme.paint('banner_dim', `${theme.toolPrefix}   `);
    const lines = [
      toolLine({...event, summary}, theme, terminal.width + 1),
      ...(diff && !wasPreviewed ? diffLines(diff, theme, terminal.width + 1) : []),
      ...(detail ? hang(margin, theme.dim(detail), terminal.width, margin) : []),
    ];
    this.#transcript.block(lines, 'tool');
  }
}
