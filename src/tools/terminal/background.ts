import type {Writable} from 'node:stream';
import {StringDecoder} from 'node:string_decoder';
import {setTimeout as sleep} from 'node:timers/promises';
import {oneLine, tail} from '../../kit/text.ts';
import {timerMs} from '../../kit/timers.ts';
import type {ToolContext} from '../../kit/tools.ts';
import {errorMessage, HermesError} from '../../protocol/errors.ts';
import {MASK_MARGIN} from '../masking.ts';
import type {Backend} from './backends/backend.ts';
import {plain} from './output.ts';
import {obstacleNote, runOn} from './shell.ts';
import {type Job, terminalState} from './state.ts';

const KEPT_CHARACTERS = 1_000_000;
const MAX_RUNNING = 32;
const MAX_KEPT = 100;
/** Long enough to show a command that fails at once. */
const FIRST_LOOK_MS = 200;

interface Start {
  command: string;
  cwd: string;
  backend: Backend;
  password: {prefix: string; input: string} | undefined;
}

/** Only the end of the output is kept. */
class BackgroundProcess implements Job {
  readonly sessionId: string;
  readonly command: string;
  readonly cwd: string;
  status = 'running';
  stdin: Writable | undefined;

  readonly #backend: Backend;
  readonly #ended: Promise<void>;
  readonly #stop = new AbortController();
  #output = '';
  #unread = 0;
  #isCut = false;
  #hasFailed = false;
  #undone: string[] | undefined;

  constructor({command, cwd, backend, password}: Start, context: ToolContext) {
    this.#backend = backend;
    this.sessionId = context.session.session_id;
    this.command = command;
    this.cwd = cwd;
    const decoder = new StringDecoder();
    const onStart = (_: number, stdin: Writable | null) => {
      this.stdin = stdin ?? undefined;
    };
    const onStdout = (chunk: Buffer) => this.#add(decoder.write(chunk));
    const options = {
      cwd,
      signal: this.#stop.signal,
      keepStdinOpen: true,
      endChildren: true,
      input: password?.input,
      onStart,
      onStdout,
    };
    this.#ended = runOn(backend, (password?.prefix ?? '') + command, options, context).then(
      ({exitCode, stopped, undone}) => {
        this.#hasFailed = !stopped && exitCode !== 0;
        this.#undone = undone;
        this.status = stopped ? 'killed' : `exited with code ${exitCode}`;
      },
      (error: unknown) => {
        this.status = `did not start: ${errorMessage(error)}`;
      },
    );
  }

  get isRunning(): boolean {
    return this.status === 'running';
  }

  /** All that is kept, masked whole so that no cut shows a part of a secret. */
  log({mask}: ToolContext): string {
    const text = mask(plain(this.#output));
    return this.#isCut ? `[Earlier output was not kept.]\n${tail(text, text.length - MASK_MARGIN)}` : text;
  }

  /** The lines that have come, or grown, since the last time. */
  news(context: ToolContext): string {
    const seen = this.#output.slice(0, Math.max(0, this.#output.length - this.#unread));
    const seenLines =
      this.#unread === 0 ? Number.POSITIVE_INFINITY : this.#isCut ? undefined : plain(seen).split('\n').length - 1;
    const lines = this.log(context).split('\n');
    const start = seenLines ?? -plain(this.#output.slice(seen.length)).split('\n').length;
    this.#unread = 0;
    return this.explained(lines.slice(start).join('\n').trimEnd());
  }

  /** A part of the output, with a note if it shows that the command ran into its confinement. */
  explained(output: string): string {
    const attempt = {command: this.command, output, hasFailed: this.#hasFailed, undone: this.#undone};
    return [output, obstacleNote(this.#backend, attempt)].filter(Boolean).join('\n');
  }

  /** Until it ends, the time is up, or the signal fires. */
  async wait(ms: number, signal: AbortSignal): Promise<void> {
    const done = new AbortController();
    const timeUp = sleep(timerMs(ms / 1000), undefined, {signal: AbortSignal.any([signal, done.signal])}).catch(
      () => {},
    );
    await Promise.race([this.#ended, timeUp]);
    done.abort();
  }

  kill(): Promise<void> {
    this.#stop.abort();
    return this.#ended;
  }

  #add(text: string): void {
    this.#output += text;
    this.#unread += text.length;
    if (this.#output.length < 2 * KEPT_CHARACTERS) return;
    this.#output = tail(this.#output, KEPT_CHARACTERS);
    this.#isCut = true;
  }
}

export async function startBackground(start: Start, context: ToolContext): Promise<string> {
  const {processes} = await terminalState(context);
  const own = [...processes].filter(([, {sessionId}]) => sessionId === context.session.session_id);
  if (own.filter(([, {isRunning}]) => isRunning).length >= MAX_RUNNING) {
    throw new HermesError('too_many', `${MAX_RUNNING} processes are running already. Kill one first.`);
  }
  for (const [id] of own.filter(([, {isRunning}]) => !isRunning).slice(0, -MAX_KEPT)) processes.delete(id);

  const id = `proc_${Math.random().toString(16).slice(2, 8)}`;
  const started = new BackgroundProcess(start, context);
  processes.set(id, started);
  await started.wait(FIRST_LOOK_MS, context.signal);
  return [
    `Started ${id} (${oneLine(started.status, 300)}). Use the process tool with session_id ${id}.`,
    started.news(context),
  ]
    .join('\n')
    .trim();
}
