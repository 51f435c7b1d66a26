import type {Image, Params, SlashResult} from 'hermes/kit';
import {runShell} from 'hermes/shared';
import {type Attached, droppedPaths, readMentions} from '../input/attachments.ts';
import {commandOf, mentionOf} from '../input/completions.ts';
import {imageBadges} from '../input/composer.ts';
import {diffLines} from '../render/diff.ts';
import {TERMINAL_CLIENT} from '../slash/catalog.ts';
import type {Chat} from './chat.ts';

export interface Input {
  text: string;
  images: Image[];
  /** Given when a command made the input, which is then sent as it is, and not shown. */
  attachments?: Attached['attachments'];
}

type Prompt = Omit<Params<'prompt.submit'>, 'session_id'>;

/** Takes the user's input to the runtime, in order. */
export class Turns {
  readonly queue: Input[] = [];
  readonly #chat: Chat;
  /** Commands under way, and the prompt that we submitted. */
  #jobs = 0;
  #isRunning = false;
  #isReady = false;
  #shell = new AbortController();
  #label: string | undefined;
  startedAt = 0;
  stoppingSince: number | undefined;

  constructor(chat: Chat) {
    this.#chat = chat;
  }

  get isBusy(): boolean {
    return this.#jobs > 0 || this.#isRunning;
  }

  get isRunning(): boolean {
    return this.#isRunning;
  }

  /** What the spinner says, unless the agent is at work. */
  get label(): string | undefined {
    if (this.stoppingSince !== undefined) return 'stopping…';
    return this.#isRunning ? undefined : this.#label;
  }

  /** Until now, input has waited. */
  open(): void {
    this.#isReady = true;
    this.#next();
  }

  /** Follows the session's runs, which a plugin may start too. */
  setRunning(isRunning: boolean): void {
    if (!this.isBusy) this.startedAt = performance.now();
    this.#isRunning = isRunning;
    this.#next();
  }

  isCommand(text: string): boolean {
    return /^!\s*\S/.test(text) || commandOf(text, this.#chat.commands) !== undefined;
  }

  enqueue(input: Input): void {
    this.queue.push(input);
    this.#next();
  }

  /** Starts at once, even beside a run. */
  start(input: Input): void {
    if (!this.isBusy) this.startedAt = performance.now();
    this.#jobs++;
    void this.#chat.attempt(async () => {
      try {
        await this.#handle(input);
      } finally {
        this.#jobs--;
        queueMicrotask(() => this.#next());
      }
    });
  }

  async steer(input: Input): Promise<void> {
    const {text, images} = input;
    // Steering carries words only.
    const hasFiles = images.length > 0 || /(^|\s)@\S/.test(text);
    if (hasFiles || !(await this.#chat.request('session.steer', {text})).accepted) this.enqueue(input);
    else this.#chat.transcript.echo(text, '(steering)');
  }

  async interrupt(): Promise<void> {
    this.stoppingSince ??= performance.now();
    this.#shell.abort();
    this.#shell = new AbortController();
    await this.#chat.request('session.interrupt', {});
  }

  /** Stops the work, and hands what was waiting back to the user. */
  cancel(): Promise<void> {
    this.#chat.composer.restore(this.queue.splice(0));
    return this.interrupt();
  }

  #next(): void {
    this.#chat.terminal.refresh();
    if (this.isBusy || !this.#isReady || this.#chat.isLeaving) return;
    this.stoppingSince = undefined;
    const input = this.queue.shift();
    if (input) this.start(input);
  }

  async #handle(input: Input): Promise<void> {
    const chat = this.#chat;
    const {text, images, attachments} = input;
    this.#label = undefined;
    if (attachments) return this.#submit({text, images, attachments});
    if (text.startsWith('/') && !this.isCommand(text)) await chat.loadCommands();
    if (!this.isCommand(text)) return this.#send(input);

    chat.composer.images.unshift(...images);
    chat.transcript.echo(text);
    this.#label = text;
    if (text.startsWith('!')) {
      const options = {cwd: chat.cwd, signal: this.#shell.signal, shell: chat.host.env.SHELL || undefined};
      return chat.transcript.text(await runShell(chat.api, text.slice(1), options));
    }
    if (commandOf(text, chat.commands)?.name === 'stop') chat.composer.restore(this.queue.splice(0));
    await this.#obey(await chat.request('command.dispatch', {text, client: TERMINAL_CLIENT}), input);
  }

  async #obey({session_id, text, diff, action, prompt}: SlashResult, typed: Input): Promise<void> {
    const chat = this.#chat;
    if (session_id) await chat.switchTo(session_id);
    if (text) chat.transcript.text(text);
    if (diff) chat.transcript.block(diffLines(diff, chat.theme, chat.terminal.width + 1));
    if (action) await (await import('./actions.ts')).perform(chat, action);
    if (prompt) {
      // The files come from what the user typed, never from the words that the command adds.
      const {attachments, images, problems} = readMentions(typed.text, chat.cwd);
      for (const problem of problems) chat.transcript.notice('warning', problem);
      images.unshift(...chat.composer.images.splice(0, typed.images.length));
      this.queue.unshift({text: prompt, images, attachments});
    }
    await chat.refreshFacts();
  }

  #send({text: typed, images: attached}: Input): Promise<void> {
    const {transcript, cwd} = this.#chat;
    // Some terminals type a dropped path instead of pasting it.
    const text = droppedPaths(typed).map(mentionOf).join(' ') || typed;
    const {attachments, images: named, problems} = readMentions(text, cwd);
    const images = [...attached, ...named];
    transcript.echo(text, [...attachments.map(({name}) => `[📎 ${name}]`), imageBadges(images)].join(' ').trim());
    for (const problem of problems) transcript.notice('warning', problem);
    return this.#submit({text, attachments, images});
  }

  async #submit(prompt: Prompt): Promise<void> {
    try {
      await this.#chat.request('prompt.submit', prompt);
    } catch (error) {
      this.#isRunning = false;
      this.#chat.composer.restore([prompt]);
      throw error;
    }
    await this.#chat.refreshFacts();
  }
}
