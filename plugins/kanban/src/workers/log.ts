import {mkdirSync} from 'node:fs';
import {dirname, join} from 'node:path';
import type {ErrorInfo, EventBody, Response} from 'hermes/kit';
import {appendToFile, LineSplitter, oneLine, shorten, TOO_LONG} from 'hermes/shared';
import type {Board} from '../board/board.ts';
import {fileNameOf} from '../board/location.ts';
import {parseJson} from '../board/model.ts';

const LONGEST_LINE_MB = 100;

export const logPath = ({location}: Board, id: string) => join(location.folder, 'logs', `${fileNameOf(id)}.log`);

type Shown = 'tool.start' | 'tool.complete' | 'message.complete' | 'notice';
type Event = {[T in Shown]: EventBody<T> & {type: T}}[Shown];
type Line = {type: 'event'; data: Event} | {type: 'result'; data: Response} | {type?: undefined; error?: ErrorInfo};

/** Turns a worker's JSON lines into its task's log, and keeps how the run ended. */
export class WorkerLog {
  response: Response | undefined;
  /** Set when the worker could not even start its run. */
  error: ErrorInfo | undefined;
  readonly #path: string;
  readonly #onActivity: (text: string) => void;
  readonly #lines = new LineSplitter(LONGEST_LINE_MB * 1e6);

  constructor(path: string, onActivity: (text: string) => void = () => {}) {
    this.#path = path;
    this.#onActivity = onActivity;
  }

  write(text: string): void {
    try {
      mkdirSync(dirname(this.#path), {recursive: true, mode: 0o700});
      if (text.trim()) appendToFile(this.#path, `${text.trimEnd()}\n`);
    } catch {
      // The board has the outcome; a log that cannot be written must not end the run.
    }
  }

  readonly add = (chunk: Buffer): void => {
    for (const text of this.#lines.add(chunk)) {
      if (text === TOO_LONG) {
        this.write(`The worker printed a line of over ${LONGEST_LINE_MB} MB, which is left out.`);
        continue;
      }
      const line = parseJson(text) as Line | null;
      if (!line) this.write(text);
      else if (line.type === 'event') this.#note(line.data);
      else if (line.type === 'result') this.response = line.data;
      else this.error = line.error;
    }
  };

  #note(event: Event): void {
    if (event.type === 'message.complete' || event.type === 'notice') this.write(event.text);
    if (event.type === 'tool.complete') this.write(shorten(event.output, 2000).replace(/^/gm, '  '));
    if (event.type === 'tool.start') {
      const activity = oneLine(`${event.name} ${event.summary}`, 200);
      this.write(`> ${activity}`);
      this.#onActivity(activity);
    }
  }
}
