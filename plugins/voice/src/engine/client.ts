import {type ChildProcess, fork} from 'node:child_process';
import {dirname, join} from 'node:path';
import {HermesError} from 'hermes/kit';
import {oneLine} from 'hermes/shared';
import type {Machine} from '../audio/programs.ts';
import type {PiperFiles} from './piper.ts';
import type {WhisperFiles} from './whisper.ts';

export type EngineModel = {packages: string} & (
  | {kind: 'whisper'; files: WhisperFiles}
  | {kind: 'piper'; files: PiperFiles}
);

/** Without an input, it only loads the model. */
export interface Job {
  id: number;
  input: unknown;
}

export interface Answer {
  id: number;
  output?: unknown;
  error?: string;
}

interface Running {
  model: string;
  child: ChildProcess;
  waiting: Map<number, (answer: Omit<Answer, 'id'>) => void>;
}

/** Keeps one model loaded in a process of its own, and starts another when the model changes or the process dies. */
export class Engine {
  readonly #machine: Machine;
  readonly #script: string;
  #running: Running | undefined;
  #lastId = 0;

  constructor(machine: Machine, root: string) {
    this.#machine = machine;
    this.#script = join(root, 'plugins', 'voice', 'dist', 'main.cjs');
  }

  async run<T>(model: EngineModel, input?: unknown, signal?: AbortSignal): Promise<T> {
    signal?.throwIfAborted();
    const {child, waiting} = this.#processFor(JSON.stringify(model));
    const id = ++this.#lastId;
    const abandon = () => waiting.get(id)?.({});
    signal?.addEventListener('abort', abandon);
    const {output, error} = await new Promise<Omit<Answer, 'id'>>((settle) => {
      waiting.set(id, settle);
      child.ref();
      child.channel?.ref();
      child.send({id, input} satisfies Job);
    });
    waiting.delete(id);
    // An idle model must not keep Hermes from ending.
    if (waiting.size === 0) for (const handle of [child, child.channel]) handle?.unref();
    signal?.removeEventListener('abort', abandon);
    signal?.throwIfAborted();
    if (error === undefined) return output as T;
    if (this.#running?.child === child) this.release();
    throw new HermesError('speech_model_failed', `The speech model failed: ${oneLine(error, 400)}`, {
      suggestion: `Its files are in ${dirname(model.files.config)}. A damaged download is fetched again once it is deleted.`,
    });
  }

  release(): void {
    this.#running?.child.kill('SIGKILL');
    this.#running = undefined;
  }

  #processFor(model: string): Running {
    if (this.#running?.model === model) return this.#running;
    this.release();
    const child = fork(this.#script, [model], {
      env: {...this.#machine.childEnv(), ORT_DISABLE_TELEMETRY: '1'},
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const running: Running = {model, child, waiting: new Map()};
    const fail = (error: string) => {
      if (this.#running === running) this.release();
      for (const settle of running.waiting.values()) settle({error});
    };
    child.on('message', (answer: Answer) => running.waiting.get(answer.id)?.(answer));
    child.on('error', ({message}) => fail(message));
    child.on('exit', (code, signal) => fail(`its process ended with ${signal ?? code}.`));
    this.#running = running;
    return running;
  }
}
