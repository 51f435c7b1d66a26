import {timerMs} from '../kit/timers.ts';
import {UsageError} from '../protocol/errors.ts';
import type {EventBody} from '../protocol/events.ts';

interface Question {
  /** The event that puts it to the clients. */
  announce(questionId: string): EventBody;
  /** The only valid answers, if they are limited. */
  choices?: readonly string[] | undefined;
  /** 0 waits for ever. */
  timeoutSeconds: number;
  signal: AbortSignal;
  emit(event: EventBody): void;
}

/** The questions that runs are waiting on. */
export class Questions {
  readonly #open = new Map<string, {choices: Question['choices']; close(answer?: string): void}>();
  #count = 0;

  /** Resolves with undefined when the time runs out or the run is interrupted. */
  ask({announce, choices, timeoutSeconds, signal, emit}: Question): Promise<string | undefined> {
    if (signal.aborted) return Promise.resolve(undefined);
    const id = `q${++this.#count}`;
    return new Promise((resolve) => {
      const close = (answer?: string) => {
        clearTimeout(timer);
        signal.removeEventListener('abort', giveUp);
        this.#open.delete(id);
        emit({type: 'question.closed', question_id: id});
        resolve(answer);
      };
      const giveUp = () => close();
      const timer = setTimeout(giveUp, timerMs(timeoutSeconds || Number.POSITIVE_INFINITY));
      signal.addEventListener('abort', giveUp);
      this.#open.set(id, {choices, close});
      emit(announce(id));
    });
  }

  answer(id: string, answer: string | undefined): boolean {
    const question = this.#open.get(id);
    if (answer !== undefined && question?.choices && !question.choices.includes(answer)) {
      throw new UsageError('invalid_answer', `The answer must be one of: ${question.choices.join(', ')}.`);
    }
    question?.close(answer);
    return question !== undefined;
  }
}
